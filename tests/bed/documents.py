"""The examples in the manual, so that tests run what users copy."""

import re

from bed.stacks import PROJECT


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (PROJECT / page).read_text(), re.MULTILINE | re.DOTALL)
