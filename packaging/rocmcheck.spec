# packaging/build fills this in, and gives it the installed tree as "staged".
%global debug_package %{nil}
%global _build_id_links none
%global __os_install_post %{nil}

Name: rocmcheck
Version: @VERSION@
Release: 1
Summary: @SUMMARY@
License: MIT
AutoReqProv: no
Requires: glibc >= 2.28

%description
rocmcheck reads the driver, ROCm and PyTorch that are installed, chooses
HSA_OVERRIDE_GFX_VERSION where one is needed, and compares operators and
trained models with the CPU. It also gates container images, with no GPU.

%install
cp -r %{staged}/usr %{buildroot}/

%files
/usr/bin/rocmcheck
/usr/share/rocmcheck
/usr/share/bash-completion/completions/rocmcheck
/usr/share/fish/vendor_completions.d/rocmcheck.fish
/usr/share/zsh/site-functions/_rocmcheck
%doc /usr/share/doc/rocmcheck
%doc /usr/share/man/man1/rocmcheck.1.gz
