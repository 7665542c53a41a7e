//go:build unix

package e2e

func init() {
	const withServer = `fruxon keys create --name laptop --preset builder --jq .token > key.txt
mkfifo frames
fruxon serve --listen 127.0.0.1:0 > frames 2> serve.log &
trap "kill $!; wait $!" EXIT
exec 3< frames
read -r FRAME <&3
[[ $FRAME =~ http://[0-9.:]+ ]]
SERVER_URL=${BASH_REMATCH[0]}`
	exampleSetUp["login"] = withServer
	exampleSetUp["logout"] = withServer + "\n" + `fruxon login --workspace team --base-url "$SERVER_URL" --token - < key.txt`
}
