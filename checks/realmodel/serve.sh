#!/usr/bin/env bash
# Installs a small real model that calls tools, serves it on loopback, and runs a command against it.
# The command finds the address in PIVOTMAP_TEST_MODEL. With none, the benchmark runs. With "install", nothing does.
# It needs micromamba, Python 3, curl and 4 GB of disk.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
home=${XDG_CACHE_HOME:-$HOME/.cache}/pivotmap-model

install() (
  command -v micromamba >/dev/null || { echo "$0: install micromamba first; it fetches Ollama from conda-forge" >&2; exit 1; }
  mkdir -p "$home" && cd "$home"
  [ -x ollama/bin/ollama ] || micromamba create -q -y -p "$home/ollama" -c conda-forge 'ollama=0.24.0=cpu*'
  [ -f granite-q8.gguf ] && return
  work=$(mktemp -d "$home/work.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  micromamba create -q -y -p "$work/llama" -c conda-forge 'llama.cpp=9222=cpu*'
  python3 -m venv "$work/python"
  "$work/python/bin/pip" install -q huggingface_hub gguf numpy safetensors ml_dtypes
  "$work/python/bin/hf" download ibm-granite/granite-4.0-350m --local-dir "$work/granite" --include '*.json' --include '*.jinja' --include '*.safetensors'
  "$work/python/bin/python" "$here/to_gguf.py" "$work/granite" "$work/f16.gguf"
  "$work/llama/bin/llama-quantize" "$work/f16.gguf" "$work/q8.gguf" Q8_0 >"$work/quantize.log" 2>&1 || { cat "$work/quantize.log" >&2; exit 1; }
  mv "$work/q8.gguf" granite-q8.gguf
)

install
[ "${1:-}" = install ] && exit

port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
export OLLAMA_HOST=127.0.0.1:$port OLLAMA_MODELS=$home/store OLLAMA_NO_CLOUD=1 OLLAMA_CONTEXT_LENGTH=8192 OLLAMA_KEEP_ALIVE=1h
HOME=$home "$home/ollama/bin/ollama" serve >"$home/ollama.log" 2>&1 &
server=$!
trap 'kill $server 2>/dev/null; wait $server || true' EXIT
curl -sS -o /dev/null --noproxy '*' --retry 60 --retry-connrefused --retry-delay 1 "http://$OLLAMA_HOST/" 2>>"$home/ollama.log" || { cat "$home/ollama.log" >&2; exit 1; }
# Threads that must wait for a busy core make the model many times slower, so it gets half of them.
{ cat "$here/Modelfile"; echo; echo "PARAMETER num_thread $(( ($(getconf _NPROCESSORS_ONLN) + 1) / 2 ))"; } >"$home/Modelfile"
HOME=$home "$home/ollama/bin/ollama" create granite -f "$home/Modelfile" >>"$home/ollama.log" 2>&1 || { cat "$home/ollama.log" >&2; exit 1; }

export PIVOTMAP_TEST_MODEL=http://$OLLAMA_HOST/v1
if [ $# -eq 0 ]; then
  cd "$here"
  set -- go run .
fi
"$@"
