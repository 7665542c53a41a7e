//go:build interop

package interop

import (
	"net"
	"path/filepath"
	"testing"
)

// onLoopback is preloaded, as the server has no setting for its interface and would take them all.
const onLoopback = `const { Server } = require("net"), listen = Server.prototype.listen;
Server.prototype.listen = function (port, ...rest) { return listen.call(this, Number(port), "127.0.0.1", ...rest); };`

func TestEverythingOverStreamableHTTP(t *testing.T) {
	program := filepath.Join(npmInstall(t, everythingPackage), "mcp-server-everything")
	s := newSandbox(t)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := free.Addr().String()
	_, port, _ := net.SplitHostPort(address)
	must(t, free.Close())
	server := s.server("node", "--require", s.write("loopback.cjs", onLoopback), program, "streamableHttp")
	server.Env = append([]string{"PORT=" + port}, s.env...)
	log := serve(t, server, func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	})

	s.fruxon(0, "tools", "add", "everything", "--from", "http://"+address+"/mcp", "--header", "Authorization")
	var tool struct{ Env []struct{ Name string } }
	s.fruxon(0, "tools", "get", "everything").decode(&tool)
	s.fruxon(10, "tools", "list", "everything")
	s.storeSecret("everything", tool.Env[0].Name, "Bearer a-made-up-token")
	wantContains(t, s.fruxon(0, "tools", "list", "everything").stdout, `"get-sum"`)
	wantContains(t, s.fruxon(0, "tools", "run", "everything", "--tool", "get-sum", "-p", "a=19", "-p", "b=23.5").stdout, "is 42.5.")

	s.deploy("a", scripted("everything", turn(
		call("echo", object{"message": "a-made-up-token"}),
		call("get-structured-content", object{"location": "Chicago"}),
		call("get-tiny-image", nil),
		call("trigger-long-running-operation", object{"duration": 1, "steps": 2}),
	)))
	run := s.ask(0, "a", "Go", "--strict")
	for function, want := range map[string]string{
		"echo":                           "Echo: [secret ",
		"get-structured-content":         `"conditions":"Light rain / drizzle"`,
		"get-tiny-image":                 "[image: image/png, ",
		"trigger-long-running-operation": "completed",
	} {
		wantContains(t, run.result(function, "succeeded"), want)
	}
	wantContains(t, log(), "session termination request")

	s.fruxon(0, "tools", "add", "elsewhere", "--from", "http://"+address+"/other")
	wantContains(t, s.fruxon(14, "tools", "list", "elsewhere").stderr, "HTTP 404")
}
