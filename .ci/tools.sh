# Installs what the stages of .ci/run need. Interpreters are kept between runs; environments are not.

unset VIRTUAL_ENV CONDA_PREFIX PYTHONDONTWRITEBYTECODE
tools=${XDG_CACHE_HOME:-$HOME/.cache}/split-probe-ci
scratch=$(mktemp -d)
dev=$scratch/dev/bin
trap 'stop_wine; rm -rf "$scratch" || true' EXIT

fail() {
  echo ".ci/run: $*" >&2
  exit 2
}

# For a command that needs the network, or a lock that another run may hold.
with_retries() {
  local pause
  for pause in 5 20 60; do
    "$@" && return
    echo ".ci/run: $1 failed; trying again in $pause s" >&2
    sleep "$pause"
  done
  "$@"
}

need_debian_packages() {
  if [ "$(dpkg-query --show --showformat '${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed)" != $# ]; then
    with_retries apt-get update -qq
    DEBIAN_FRONTEND=noninteractive with_retries apt-get install -y -qq --no-install-recommends \
      -o DPkg::Lock::Timeout=600 "$@" >/dev/null
  fi
}

need_uv() {
  if ! command -v uv >/dev/null; then
    need_debian_packages python3-venv
    python3 -m venv "$scratch/uv"
    with_retries "$scratch/uv/bin/pip" install -q uv
    uv() { "$scratch/uv/bin/uv" "$@"; }
  fi
}

# from_conda_forge FOLDER ARGUMENTS...
from_conda_forge() {
  mkdir -p "$tools"
  {
    flock 9  # Runs on one computer share the folder.
    [ -e "$1/.complete" ] || with_retries conda_create "$@"
  } 9>"$1.lock"
}

conda_create() {
  local folder=$1 conda
  shift
  conda=$(type -P micromamba mamba conda | head -n 1 || true)
  [ "$conda" ] || fail "the Pythons come from conda-forge, which needs micromamba, mamba or conda"
  rm -rf "$folder"
  # Not with --quiet, under which micromamba fails without a word.
  CONDA_REGISTER_ENVS=false "$conda" create --yes --prefix "$folder" \
    --override-channels --channel conda-forge "$@" >/dev/null && touch "$folder/.complete"
}

need_python() { from_conda_forge "$tools/python$1" "python=$1"; }

# make_environment FOLDER PYTHON_VERSION ARGUMENTS_OF_PIP_INSTALL...
make_environment() {
  local folder=$1 version=$2
  shift 2
  need_python "$version"
  uv venv -q --python "$tools/python$version/bin/python" "$folder"
  with_retries uv pip install -q --compile-bytecode --python "$folder" "$@"
}

with_dev_extra() { [ -d "$dev" ] || make_environment "$scratch/dev" 3.11 -e ".[dev]"; }

# The files that git would commit, so that the README's commands leave a developer's .venv alone.
copy_checkout() {
  mkdir "$1"
  git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "$1"
}
