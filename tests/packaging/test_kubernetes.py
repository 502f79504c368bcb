"""The manifests, judged by a real API server on loopback. There is no kubelet, so no pod starts."""

import json
import secrets
import ssl
import urllib.error
import urllib.request

import pytest
import yaml

from bed.artifacts import run
from bed.machine import Report
from bed.services import free_port, require_file, running, wait_for
from bed.stacks import PROJECT, TEST_BED

COLLECTIONS = {"Job": "apis/batch/v1/namespaces/default/jobs", "Pod": "api/v1/namespaces/default/pods"}


def manifest(name):
    return yaml.safe_load((PROJECT / "packaging/kubernetes" / name).read_text())


@pytest.fixture
def ask_server(tmp_path):
    programs = require_file(TEST_BED / "kubernetes/bin")
    store, peers, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
    token, key, certificate = secrets.token_hex(), tmp_path / "key.pem", tmp_path / "certificate.pem"
    (tmp_path / "tokens").write_text(f"{token},admin,1,system:masters")
    subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate, *subject)

    def ask(path, body=None):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        request = urllib.request.Request(
            f"https://127.0.0.1:{port}/{path}", body and json.dumps(body).encode(), headers
        )
        secure = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=certificate))
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({}), secure).open(request) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()
        except OSError as error:
            return None, str(error)

    etcd = [f"--listen-client-urls={store}", f"--advertise-client-urls={store}", f"--listen-peer-urls={peers}"]
    server = {
        "etcd-servers": store,
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "endpoint-reconciler-type": "none",
        "secure-port": port,
        "tls-cert-file": certificate,
        "tls-private-key-file": key,
        "token-auth-file": tmp_path / "tokens",
        "service-account-issuer": "test",
        "service-account-key-file": key,
        "service-account-signing-key-file": key,
        "disable-admission-plugins": "ServiceAccount",
    }
    with (
        running(programs / "etcd", f"--data-dir={tmp_path}/etcd", *etcd),
        running(programs / "kube-apiserver", *(f"--{name}={value}" for name, value in server.items())),
    ):
        wait_for(lambda: ask("api/v1/namespaces/default")[0] == 200)
        yield ask


def test_the_api_server_accepts_both_and_refuses_a_misspelt_one(ask_server):
    for document in (manifest("node-job.yaml"), manifest("init-container.yaml")):
        path = COLLECTIONS[document["kind"]] + "?fieldValidation=Strict"
        status, answer = ask_server(path, document)
        assert status == 201 and "amd.com/gpu" in answer, answer
        document["spec"]["misspelt"] = 1
        assert ask_server(path, document)[0] == 400


def test_the_jobs_arguments_give_a_labelled_report(machine):
    (container,) = manifest("node-job.yaml")["spec"]["template"]["spec"]["containers"]
    arguments = [word.replace("$(NODE)", "node7") for word in container["args"]]
    machine.gpu("gfx1030").wheel("gfx1030").container("kubernetes")
    report = Report(machine.run(*arguments, "--skip", "numerics.*")).is_healthy()
    assert report["subject"]["name"] == "node7" and report.errors == ""


def test_the_init_container_stops_a_pod_that_got_no_gpu(machine):
    container = manifest("init-container.yaml")["spec"]["initContainers"][1]
    machine.gpu("gfx1030").wheel("gfx1030").container("kubernetes").remove("/dev/kfd")
    process = machine.run(*container["args"])
    assert process.returncode == 1 and "amd.com/gpu" in process.stdout
