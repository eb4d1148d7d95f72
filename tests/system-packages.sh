#!/usr/bin/env bash
# Installs the Debian packages that `make test-all` needs, where they are missing. It uses sudo unless it runs as root.
set -euo pipefail

missing=()
command -v slurmctld /usr/sbin/slurmctld >/dev/null || missing+=(slurm-wlm munge)
command -v chromedriver >/dev/null || missing+=(chromium chromium-driver)
command -v firefox-esr >/dev/null || missing+=(firefox-esr)
command -v soffice >/dev/null || missing+=(libreoffice-calc-nogui)
kpsewhich booktabs.sty >/dev/null 2>&1 || missing+=(texlive-latex-base texlive-latex-recommended)
command -v pdftotext >/dev/null || missing+=(poppler-utils)
# Arguments are further packages to install.
missing+=("$@")
if ((${#missing[@]})); then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update --quiet
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends "${missing[@]}"
fi
