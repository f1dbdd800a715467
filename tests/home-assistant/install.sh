# shellcheck shell=bash
# Sourced. Installs Home Assistant into $env, unless it is there.
env=${HEARTH_HA:-$HOME/.cache/hearth-ha}/env
version=2026.12.2
export PATH="$PATH:/usr/sbin"

need() {
    command -v "$1" >/dev/null || { echo "Install $1 first." >&2 && exit 1; }
}
install() {
    "$env/bin/uv" pip install --quiet --python "$env/bin/python" "$@"
}

need mosquitto
if [[ ! -x $env/bin/python ]]; then
    # Home Assistant needs a newer Python than Debian's.
    need micromamba
    micromamba create --quiet --yes --prefix "$env" --channel conda-forge python=3.14.8 pip
fi
if [[ ! -e $env/installed-$version ]]; then
    "$env/bin/python" -m pip install --quiet --root-user-action=ignore uv==0.13.8
    # First alone, for the constraints that it ships. Its MQTT integration imports the other two.
    install --no-deps "homeassistant==$version"
    install --constraint "$env/lib/python3.14/site-packages/homeassistant/package_constraints.txt" \
        "homeassistant==$version" paho-mqtt==2.1.0 aiohasupervisor==0.11.0
    touch "$env/installed-$version"
fi
