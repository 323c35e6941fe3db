#!/usr/bin/env bash
# Shares a time evenly among the fuzz targets.
set -euo pipefail

usage() {
	cat <<TEXT
usage: $0 DURATION [PACKAGE...]

Runs every fuzz target of the packages (./...) for an equal share of DURATION, such as 90s, 30m or 2h.
Compiling is not counted. Go keeps a failing input under the package's testdata/fuzz.
TEXT
}

case ${1:-} in
-h | --help) usage && exit ;;
esac
if [[ ! ${1:-} =~ ^([1-9][0-9]*)([smh])$ ]]; then
	usage >&2
	exit 2
fi
case ${BASH_REMATCH[2]} in
s) seconds=${BASH_REMATCH[1]} ;;
m) seconds=$((BASH_REMATCH[1] * 60)) ;;
h) seconds=$((BASH_REMATCH[1] * 3600)) ;;
esac
shift
[[ $# -gt 0 ]] || set -- ./...
cd "$(dirname "$0")/.."

# Reading the sources is much quicker than `go test -list`, which links every package's tests.
files=$(go list -f '{{range .TestGoFiles}}{{$.ImportPath}} {{$.Dir}}/{{.}}
{{end}}{{range .XTestGoFiles}}{{$.ImportPath}} {{$.Dir}}/{{.}}
{{end}}' "$@")
targets=()
while read -r package file; do
	[[ -n $file ]] || continue
	while read -r name; do
		targets+=("$package $name")
	done < <(sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\)(.*testing\.F).*/\1/p' "$file")
done <<<"$files"
if [[ ${#targets[@]} -eq 0 ]]; then
	echo "fuzz.sh: $* holds no fuzz target" >&2
	exit 1
fi

share=$(((seconds + ${#targets[@]} - 1) / ${#targets[@]}))
echo "${#targets[@]} targets, ${share}s each"
failed=0
for target in "${targets[@]}"; do
	if output=$(go test "${target% *}" -run '^$' -fuzz "^${target#* }\$" -fuzztime "${share}s" -fuzzminimizetime 5s 2>&1); then
		echo "ok   $target: $(sed -n 's/.*execs: \([0-9]*\).*/\1/p' <<<"$output" | tail -n 1) inputs"
	else
		failed=$((failed + 1))
		printf 'FAIL %s\n%s\n' "$target" "$output"
	fi
done
echo "$failed of ${#targets[@]} targets failed"
[[ $failed -eq 0 ]]
