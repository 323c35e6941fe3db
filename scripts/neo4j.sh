#!/usr/bin/env bash
# Runs Neo4j Community on the loopback interface without Docker.
set -euo pipefail

version=5.26.30
port=${PIVOTMAP_NEO4J_PORT:-7687}
home=${PIVOTMAP_NEO4J_HOME:-.neo4j}
heap=${PIVOTMAP_NEO4J_HEAP:-1g}
patience=${PIVOTMAP_NEO4J_WAIT:-300}
jars=${XDG_CACHE_HOME:-$HOME/.cache}/pivotmap/neo4j-$version

usage() {
	cat <<TEXT
usage: $0 start|stop|status

Needs Java 17 or 21 and, the first time, Maven.
  PIVOTMAP_NEO4J_PORT  Bolt port on 127.0.0.1 (7687)
  PIVOTMAP_NEO4J_HOME  folder for data and logs (./.neo4j)
  PIVOTMAP_NEO4J_HEAP  largest Java heap (1g)
  PIVOTMAP_NEO4J_WAIT  seconds to wait for Bolt (300)
  NEO4J_PASSWORD       the password of user neo4j in a new home; unset, the server asks for none
TEXT
}

fail() {
	echo "neo4j.sh: $*" >&2
	exit 1
}

# Prints the server's pid. Pids are reused, so the process must also name this home.
server_pid() {
	local pid
	pid=$(cat "$home/pid" 2>/dev/null) || return 1
	[[ $(ps -ww -o args= -p "$pid" 2>/dev/null) == *"--home-dir=$home --config-dir"* ]] && echo "$pid"
}

# The port of the running server, which may differ from the one asked for now.
url() { echo "bolt://$(sed -n 's/^server.bolt.listen_address=//p' "$home/conf/neo4j.conf")"; }

port_open() { (exec 3<>"/dev/tcp/127.0.0.1/$port") 2>/dev/null; }

# Offers Bolt 5.1 in a handshake and expects the server to pick it.
bolt_answers() (
	exec 3<>"/dev/tcp/127.0.0.1/$port" || exit 1
	printf '\x60\x60\xb0\x17\0\0\1\5\0\0\0\0\0\0\0\0\0\0\0\0' >&3
	read -r -t 5 -d $'\5' -u 3 _
) 2>/dev/null

# Fills a scratch folder and renames it, so an interrupted download is never taken for a whole one.
fetch_jars() (
	command -v mvn >/dev/null || fail "Maven is needed to download Neo4j; install it, or run: docker compose up -d"
	echo "Downloading Neo4j $version to $jars" >&2
	mkdir -p "$jars"
	scratch=$(mktemp -d "$jars/download.XXXXXX")
	trap 'rm -rf "$scratch"' EXIT
	cat >"$scratch/pom.xml" <<POM
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>pivotmap</groupId><artifactId>neo4j-server</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>$version</version></dependency>
  </dependencies>
</project>
POM
	mvn -B -q -f "$scratch/pom.xml" org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies \
		-DincludeScope=runtime -DoutputDirectory=lib >&2 || fail "Maven could not download Neo4j $version"
	[[ -d $jars/lib ]] || mv "$scratch/lib" "$jars/"
)

configure() {
	local auth=false
	[[ -z ${NEO4J_PASSWORD:-} ]] || auth=true
	mkdir -p "$home/conf" "$home/import"
	cat >"$home/conf/neo4j.conf" <<CONF
server.default_listen_address=127.0.0.1
server.bolt.listen_address=127.0.0.1:$port
server.bolt.advertised_address=127.0.0.1:$port
server.http.enabled=false
server.https.enabled=false
server.bolt.telemetry.enabled=false
dbms.usage_report.enabled=false
dbms.security.auth_enabled=$auth
dbms.security.allow_csv_import_from_file_urls=false
server.directories.import=import
server.memory.pagecache.size=256m
db.tx_log.preallocate=false
db.tx_log.rotation.retention_policy=keep_none
CONF
}

# The password goes through a private argument file, since other users can read a command line.
set_password() (
	[[ -n ${NEO4J_PASSWORD:-} && ! -d $home/data/databases/system ]] || exit 0
	arguments=$(mktemp)
	trap 'rm -f "$arguments"' EXIT
	printf 'org.neo4j.cli.AdminTool dbms set-initial-password -- "%s"\n' \
		"$(printf %s "$NEO4J_PASSWORD" | sed 's/[\\"]/\\&/g')" >"$arguments"
	NEO4J_HOME=$home NEO4J_CONF=$home/conf java -cp "$jars/lib/*" "@$arguments" >/dev/null 2>&1 ||
		fail "Neo4j did not take NEO4J_PASSWORD; it needs 8 characters or more"
)

start() {
	if server_pid >/dev/null; then
		echo "Neo4j is already running at $(url)"
		return
	fi
	[[ $port =~ ^[0-9]+$ ]] || fail "PIVOTMAP_NEO4J_PORT is \"$port\"; set it to a port number"
	command -v java >/dev/null || fail "Java 17 or 21 is needed; install it, or run: docker compose up -d"
	! port_open || fail "port $port is in use; set PIVOTMAP_NEO4J_PORT to a free one"
	[[ -d $jars/lib ]] || fetch_jars
	configure
	set_password
	# Job control gives the server its own process group, so Ctrl-C here does not reach it.
	set -m
	nohup java "-Xmx$heap" -XX:+UseSerialGC -Dfile.encoding=UTF-8 \
		--add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/java.io=ALL-UNNAMED \
		--add-opens=java.base/sun.nio.ch=ALL-UNNAMED -cp "$jars/lib/*" org.neo4j.server.CommunityEntryPoint \
		"--home-dir=$home" "--config-dir=$home/conf" --console-mode </dev/null >"$home/console.log" 2>&1 &
	local pid=$! deadline=$((SECONDS + patience))
	set +m
	echo "$pid" >"$home/pid"
	until bolt_answers; do
		if ! kill -0 "$pid" 2>/dev/null; then
			tail -n 20 "$home/console.log" >&2
			fail "Neo4j ended while starting; see $home/console.log"
		fi
		if ((SECONDS > deadline)); then
			stop
			fail "Neo4j did not answer in $patience seconds; see $home/console.log, or raise PIVOTMAP_NEO4J_WAIT"
		fi
		sleep 0.5
	done
	echo "Neo4j is running at $(url)"
}

stop() {
	local pid deadline=$((SECONDS + 60))
	if ! pid=$(server_pid); then
		echo "Neo4j is not running in $home"
		return
	fi
	kill "$pid"
	while server_pid >/dev/null; do
		((SECONDS < deadline)) || fail "Neo4j (pid $pid) is still shutting down; see $home/console.log"
		sleep 0.5
	done
	rm -f "$home/pid"
	echo "Neo4j stopped"
}

status() {
	local pid
	if ! pid=$(server_pid); then
		echo "Neo4j is not running in $home"
		exit 3
	fi
	echo "Neo4j is running at $(url) (pid $pid)"
}

[[ ${1:-} != start ]] || mkdir -p "$home"
[[ ! -d $home ]] || home=$(CDPATH='' cd -- "$home" && pwd -P)

case ${1:-} in
start | stop | status) "$1" ;;
-h | --help) usage ;;
*)
	usage >&2
	exit 2
	;;
esac
