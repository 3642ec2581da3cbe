#!/usr/bin/env bash
# Sets grader up in .venv on Debian or Ubuntu, and then runs the demo or the tests.
set -euo pipefail
cd "$(dirname "$0")"

# Without libharfbuzz-subset0, laying out a PDF takes twice as long. The fonts are for names in other scripts.
packages=(libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-dejavu-core fonts-droid-fallback)
case "${1:-}" in
  demo) project=".[scan]" ;;
  test) project=".[dev]"; packages+=(chromium firefox-esr git pandoc poppler-utils texlive-latex-recommended lmodern webkit2gtk-driver weka xauth xvfb) ;;
  *) echo "Usage: $0 demo|test" >&2; exit 2 ;;
esac
python3 -c "import ensurepip" 2>/dev/null || packages+=(python3-venv)

missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed" ]] || missing+=("$package")
done
if ((${#missing[@]})); then
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}"
fi

[[ -x .venv/bin/pip ]] || python3 -m venv .venv
source .venv/bin/activate
pip install --quiet --disable-pip-version-check --editable "$project"

if [[ $1 == demo ]]; then
  python -c "from grader.scanning.model import weights; weights()" 2>/dev/null ||
    echo "The handwriting model could not be downloaded, so scans cannot be read yet. See docs/paper.md." >&2
  grader demo
  printf '\nTo use grader in this terminal:  source .venv/bin/activate\n'
else
  ruff check .
  ruff format --check .
  mypy
  lint-imports
  pytest -n auto
fi
