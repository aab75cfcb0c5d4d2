# Installs what the stages of .ci/run need. Interpreters are kept between runs; environments are not.

unset VIRTUAL_ENV CONDA_PREFIX PYTHONDONTWRITEBYTECODE
tools=${XDG_CACHE_HOME:-$HOME/.cache}/split-probe-ci
scratch=$(mktemp -d)
dev=$scratch/dev/bin
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo ".ci/run: $*" >&2
  exit 2
}

need_debian_packages() {
  if [ "$(dpkg-query --show --showformat '${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed)" != $# ]; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
  fi
}

need_uv() {
  if ! command -v uv >/dev/null; then
    need_debian_packages python3-venv
    python3 -m venv "$scratch/uv"
    "$scratch/uv/bin/pip" install -q uv
    uv() { "$scratch/uv/bin/uv" "$@"; }
  fi
}

# from_conda_forge FOLDER ARGUMENTS...
from_conda_forge() {
  local folder=$1 conda
  shift
  if [ ! -e "$folder/.complete" ]; then
    conda=$(type -P micromamba mamba conda | head -n 1 || true)
    [ "$conda" ] || fail "the Pythons come from conda-forge, which needs micromamba, mamba or conda"
    rm -rf "$folder"
    CONDA_REGISTER_ENVS=false "$conda" create --yes --quiet --prefix "$folder" \
      --override-channels --channel conda-forge "$@"
    touch "$folder/.complete"
  fi
}

need_python() { from_conda_forge "$tools/python$1" "python=$1"; }

# make_environment FOLDER PYTHON_VERSION ARGUMENTS_OF_PIP_INSTALL...
make_environment() {
  local folder=$1 version=$2
  shift 2
  need_python "$version"
  uv venv -q --python "$tools/python$version/bin/python" "$folder"
  uv pip install -q --compile-bytecode --python "$folder" "$@"
}

with_dev_extra() { [ -d "$dev" ] || make_environment "$scratch/dev" 3.11 -e ".[dev]"; }

# The files that git would commit, so that the README's commands leave a developer's .venv alone.
copy_checkout() {
  mkdir "$1"
  git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "$1"
}
