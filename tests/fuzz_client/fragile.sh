#!/bin/sh
# A stdio client with one flaw, which the first argument names. The other arguments are the server's command.
flaw=$1
shift
pipes=$(mktemp -d ./pipes.XXXXXX)
mkfifo "$pipes/in" "$pipes/out"
"$@" <"$pipes/in" >"$pipes/out" &
exec 3>"$pipes/in" 4<"$pipes/out"

# Sends a request and reads up to its answer, which is left in $answer.
ask() {
    printf '{"jsonrpc":"2.0","id":%s,"method":"%s","params":%s}\n' "$1" "$2" "$3" >&3
    while read -r answer <&4; do
        case $answer in *'"method":'*) ;; *) return ;; esac
    done
}

ask 1 initialize '{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"fragile","version":"1"}}'
echo '{"jsonrpc":"2.0","method":"notifications/initialized"}' >&3
ask 2 tools/list '{}'
case $answer in *'"tools":['*) exit 0 ;; esac
case $flaw in
crashes) kill -s KILL $$ ;;
hangs) sleep 600 ;;
panics) echo "thread 'main' panicked at src/list.rs:7:9:" >&2 ;;
sends-junk) echo '{"jsonrpc":"2.0","id":null,"method":"ping"}' >&3 && ask 3 ping '{}' ;;
esac
exit 1
