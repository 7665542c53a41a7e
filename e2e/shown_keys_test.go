//go:build unix

package e2e

func init() {
	const withKey = "fruxon keys create --name ci --preset builder"
	exampleSetUp["keys rotate"], exampleSetUp["keys delete"] = withKey, withKey
	exampleSetUp["keys approve"] = `mkfifo frames
fruxon serve --listen 127.0.0.1:0 > frames 2> serve.log &
SERVER=$!
trap 'kill $SERVER; wait $SERVER || true' EXIT
exec 3< frames
read -r FRAME <&3
URL=$(grep -o 'http://127[0-9.:]*' <<< "$FRAME")
CODE=$(curl -fsS --noproxy 127.0.0.1 -X POST "$URL/v1/deviceAuthorizations" | sed 's/.*"userCode":"\([^"]*\)".*/\1/')`
}
