"""Installs as a user would, in a new environment outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
import soundfile
from packaging.requirements import Requirement

from .audio.virtual import NAME, needs_alsa
from .cli.test_first_hour import COMMAND_NAMES
from .support import LIGHT_ON, RATE, ROOT, WOKEN, gist, needs_tools, run, scene

pytestmark = [needs_tools("git"), pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")]
PYTHON_3_13 = ROOT / "build/python3.13/bin/python"
DIM = ("command", "dim", {"room": "living_room", "level": 40})


def call(*words, **options):
    return subprocess.check_output(list(map(str, words)), **options)


def events(*words, **options):
    return gist(map(json.loads, call(*words, **options).splitlines()))


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The files that git would commit, as they are now."""
    copy = tmp_path_factory.mktemp("repository")
    names = call("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT, text=True).splitlines()
    for name in (name for name in names if (ROOT / name).exists()):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy / name)
    for command in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "test"],
    ):
        call("git", *command, cwd=copy, stderr=subprocess.DEVNULL)
    return copy


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """Built from the sdist."""
    call(sys.executable, "-m", "build", "--outdir", folder := tmp_path_factory.mktemp("dist"), repository, cwd=folder)
    return next(folder.glob("*-cp311-abi3-*.whl"))


def installed(python, package, folder):
    call(python, "-m", "venv", folder / "venv")
    call(folder / "venv/bin/pip", "install", "--quiet", package)
    return folder / "venv/bin/edge-asr"


@needs_alsa
def test_every_command_runs_from_the_wheel_in_an_empty_folder(wheel, microphone, tmp_path):
    program, folder = installed(sys.executable, wheel, tmp_path), tmp_path / "empty"
    folder.mkdir()
    soundfile.write(folder / "a.wav", scene(0.5, "computer", "light_on", 0.5), RATE)
    soundfile.write(folder / "b.wav", scene(0.5, "light_on", 0.5), RATE)
    (folder / "b.txt").write_text("turn on the kitchen light")
    (folder / "labels.csv").write_text("file,intent,state,room\na.wav,set_light,on,kitchen")
    microphone.play(scene(1, "light_on", 1))
    lines = f"""demo; init; check -c home.yaml; listen -c home.yaml a.wav --nbest 2; devices; explain -c home.yaml a.wav
        daemon -c home.yaml --input a.wav; compile -c home.yaml -o home.h --format c; bench --seconds 0.1
        eval -c home.yaml labels.csv --min-accuracy 100; decode -c home.yaml b.wav --slf . --trn b.trn
        align b.wav --ctm b.ctm; score b.ctm b.trn; rescore b.slf; features b.wav -o f
        graph info -c home.yaml; doctor --device {NAME} --seconds 2"""
    commands = [line.split() for line in lines.replace("\n", ";").split(";")]
    assert sorted(words[0] for words in commands) == sorted(COMMAND_NAMES)
    options = {"cwd": folder, "env": os.environ | microphone.environment, "capture_output": True, "text": True}
    for words in commands:
        done = subprocess.run([program, *words], **options)
        # On a busy machine, the doctor rightly finds gaps.
        assert done.returncode in (0, words[0] == "doctor") and "Traceback" not in done.stderr, (words, done.stderr)
        assert [json.loads(line) for line in done.stdout.splitlines()] or words[0] == "compile"
    done = subprocess.run([program, "explain", "-c", "home.yaml", "a.wav", "--plot"], **options)
    assert done.returncode == 1 and "pip install 'edge-asr[plots]'" in done.stderr
    assert {"edge_asr/py.typed", "edge_asr/config/schema.json"} <= set(zipfile.ZipFile(wheel).namelist())


@pytest.mark.skipif(not PYTHON_3_13.exists(), reason="no Python 3.13: run `make references`")
def test_python_3_13_installs_it_from_git(repository, tmp_path):
    assert DIM in events(installed(PYTHON_3_13, f"git+file://{repository}", tmp_path), "demo", cwd=tmp_path)


def test_armv6_does_without_kaldifst_runs_bundles_and_says_so_of_yaml(wheel, home_yaml, tmp_path):
    """This machine, with the packages that pip would choose there."""
    metadata = zipfile.ZipFile(wheel).read(f"edge_asr-{wheel.name.split('-')[1]}.dist-info/METADATA").decode()
    needs = [Requirement(line.split(": ", 1)[1]) for line in metadata.splitlines() if line.startswith("Requires-Dist")]
    assert [need.name for need in needs if need.marker and need.marker.evaluate({"platform_machine": "armv7l"})] == [
        "kaldifst"
    ]
    assert not [need for need in needs if need.marker and need.marker.evaluate({"platform_machine": "armv6l"})]
    program, audio = installed(sys.executable, wheel, tmp_path), scene(1, "computer", "light_on").tobytes()
    call(program.with_name("pip"), "uninstall", "--yes", "kaldifst")
    run("compile", "-c", home_yaml, "-o", tmp_path / "home.easr")
    options = {"input": audio, "cwd": tmp_path, "env": os.environ | {"XDG_CACHE_HOME": str(tmp_path)}}
    assert events(program, "listen", "-c", "home.easr", "--nbest", 2, "-", **options) == [WOKEN, LIGHT_ON]
    for command in (["listen", "-"], ["daemon"], ["check"]):
        done = subprocess.run([program, *command, "-c", home_yaml], capture_output=True, **options)
        assert done.returncode == 2 and b"on another computer" in done.stderr


@needs_tools("aarch64-linux-gnu-gcc", "arm-linux-gnueabihf-gcc", "qemu-aarch64", "apt-get")
def test_the_aarch64_wheel_compiles_and_recognises_in_a_real_arm64_python(repository, tmp_path):
    (repository / "build").symlink_to(ROOT / "build")  # Debian's packages are kept from run to run.
    (ROOT / "build").mkdir(exist_ok=True)
    call(repository / "packaging/wheels", sys.executable, tmp_path, "aarch64", "armv7l")
    (arm32,), (arm64,) = (tmp_path.glob(f"*-cp311-abi3-linux_{machine}.whl") for machine in ("armv7l", "aarch64"))
    assert zipfile.ZipFile(arm32).read("edge_asr/binding/_core.abi3.so")[18] == 40  # ELF's number for ARM.
    root = ROOT / "build/arm64/root"
    version = (root / "usr/bin/python3").readlink().name.removeprefix("python")
    platforms = [f"--platform={name}_aarch64" for name in ("linux", "manylinux2014", "manylinux_2_28")]
    options = ["--quiet", "--no-compile", "--only-binary=:all:", f"--python-version={version}", *platforms]
    call(sys.executable, "-m", "pip", "install", *options, "--target", tmp_path / "site", arm64)
    python = ["qemu-aarch64", "-cpu", "cortex-a76", "-L", root, root / "usr/bin/python3", "-m", "edge_asr"]
    environment = {"PATH": os.environ["PATH"], "PYTHONPATH": str(tmp_path / "site"), "XDG_CACHE_HOME": str(tmp_path)}
    theirs = list(map(json.loads, call(*python, "demo", cwd=tmp_path, env=environment).splitlines()))
    assert DIM in gist(theirs) and theirs == run("demo")[1]
