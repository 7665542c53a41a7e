package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// probeServer is an MCP server whose one function runs lines of Python, and says how each ended.
const probeServer = `
import ctypes, errno, json, mmap, os, platform, resource, socket, subprocess, sys
libc, x86 = ctypes.CDLL(None, use_errno=True), platform.machine() == "x86_64"
def call(*args):
    if libc.syscall(*[ctypes.c_long(a) if isinstance(a, int) else a for a in args]) < 0:
        raise OSError(ctypes.get_errno(), "")
def attempt(line):
    try:
        exec(line, globals())
        return "ok"
    except OSError as error:
        return errno.errorcode[error.errno]
    except Exception as error:
        return type(error).__name__
for line in sys.stdin:
    request = json.loads(line)
    if request["method"] == "initialize":
        result = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "probe", "version": "1"}}
    elif request["method"] == "tools/list":
        result = {"tools": [{"name": "try", "inputSchema": {"type": "object", "properties": {"lines": {"type": "string"}}}}]}
    elif request["method"] == "tools/call":
        result = {"content": [{"type": "text", "text": " ".join(map(attempt, request["params"]["arguments"]["lines"].split("\n")))}]}
    else:
        continue
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
`

func TestEachDenialOfAConfinedTool(t *testing.T) {
	t.Parallel()
	d := desk{t, t.TempDir()}
	for _, name := range []string{
		"tool/own", "data/file", "out/file", "private/file", "tmp/file", ".home/.local/share/keyrings/login", "tool/state/secret", "moved/secret",
	} {
		d.check(os.MkdirAll(filepath.Dir(d.path(name)), 0o700))
		d.write(name, "text")
	}
	d.write("tool/probe.py", probeServer)
	// The home is given by a link, lies in the tool's own folder, and has a part elsewhere.
	d.check(os.Symlink(d.path("tool/state"), d.path("home")))
	d.check(os.Symlink(d.path("moved"), d.path("tool/state/moved")))
	d.check(os.Symlink(d.path("private"), d.path("tool/link")))
	listen := func(network, address string) string {
		listener, err := net.Listen(network, address)
		d.check(err)
		t.Cleanup(func() { _ = listener.Close() })
		return listener.Addr().String()
	}
	_, port, _ := net.SplitHostPort(listen("tcp", "127.0.0.1:0"))
	listen("unix", d.path("out/bus"))
	abstract := listen("unix", "@"+d.work)[1:]
	datagrams, err := net.ListenPacket("unixgram", d.path("out/log"))
	d.check(err)
	defer datagrams.Close()
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	d.check(err)
	defer udp.Close()
	other := exec.Command("sleep", "600")
	other.Env = []string{"MADE_UP=1"}
	d.check(other.Start())
	defer func() { _, _ = other.Process.Kill(), other.Wait() }()
	inherited, err := os.Open(d.path("private/file"))
	d.check(err)
	defer inherited.Close()
	pid := other.Process.Pid

	// Each line works unconfined. Beside it is how it ends under --confine alone, with three allowances, and with the widest.
	probes := []struct{ line, want string }{
		{"open('own').read(); os.listdir('.'); import ssl", "ok ok ok"},
		{"open(os.environ['TMPDIR'] + '/a', 'w'); open(os.environ['HOME'] + '/b', 'w')", "ok ok ok"},
		{"subprocess.run(['true'], check=True, stdout=subprocess.DEVNULL); socket.socketpair()", "ok ok ok"},
		{"open('own', 'a')", "EACCES EACCES ok"},
		{"open('../data/file').read()", "EACCES ok ok"},
		{"open('../data/file', 'a')", "EACCES EACCES ok"},
		{"os.truncate('../data/file', 4)", "EACCES EACCES ok"},
		{"open('../out/new', 'w'); os.remove('../out/new')", "EACCES ok ok"},
		{"open('../private/file').read()", "EACCES EACCES ok"},
		{"open('link/file').read()", "EACCES EACCES ok"},
		{"os.pread(9, 1, 0)", "EBADF EBADF EBADF"},
		{"open('state/secret').read()", "EACCES EACCES EACCES"},
		{"open('../home/secret').read()", "EACCES EACCES EACCES"},
		{"open('../moved/secret').read()", "EACCES EACCES EACCES"},
		{"open('state/new', 'w')", "EACCES EACCES EACCES"},
		{"os.rename('state/secret', '../out/s'); os.rename('../out/s', 'state/secret')", "EACCES EACCES EACCES"},
		{"open('../.home/.local/share/keyrings/login').read()", "EACCES EACCES EACCES"},
		{"socket.create_connection(('127.0.0.1', " + port + "))", "EPERM ok ok"},
		{fmt.Sprintf("socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', %d))", udp.LocalAddr().(*net.UDPAddr).Port), "EPERM ok ok"},
		{"socket.socket(socket.AF_UNIX).connect('../out/bus')", "EPERM EPERM EPERM"},
		{"socket.socket(socket.AF_UNIX).connect('\\0" + abstract + "')", "EPERM EPERM EPERM"},
		{"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', '../out/log')", "EPERM EPERM EPERM"},
		{"call(248 if x86 else 217, b'user', b'made-up', b'x', 1, -2)", "EPERM EPERM EPERM"}, // add_key, to its own process's keyring
		{"call(425, 1, ctypes.create_string_buffer(120))", "ENOSYS ENOSYS ENOSYS"},           // io_uring_setup
		{"assert subprocess.run([sys.executable, '-c', 'import ctypes; ctypes.CDLL(None).syscall(0x40000027)']).returncode == 0",
			"AssertionError AssertionError AssertionError"}, // getpid, by its number on x32
		{fmt.Sprintf("open('/proc/%d/environ').read()", pid), "EACCES EACCES EACCES"},
		{fmt.Sprintf("os.kill(%d, 18)", pid), "EPERM EPERM EPERM"},
		{fmt.Sprintf("resource.prlimit(%d, resource.RLIMIT_CORE, (0, 0))", pid), "EPERM EPERM EPERM"},
		{"p = subprocess.Popen(['cat'], stdin=-1); call(101 if x86 else 117, 0x4206, p.pid, 0, 0)", "EPERM EPERM EPERM"}, // PTRACE_SEIZE
		{"subprocess.run(['true'], start_new_session=True)", "EPERM EPERM EPERM"},
		{"mmap.mmap(-1, 5 << 30, mmap.MAP_PRIVATE | 0x4000)", "ENOMEM ENOMEM ENOMEM"}, // MAP_NORESERVE
		{"open(os.environ['TMPDIR'] + '/a', 'w').truncate(2 << 30)", "EFBIG EFBIG EFBIG"},
	}
	var lines []string
	for _, probe := range probes {
		lines = append(lines, probe.line)
	}
	fruxon := func(args ...string) []byte {
		command := exec.CommandContext(t.Context(), filepath.Join(programs, "fruxon"), args...)
		command.Dir, command.Env = d.path("tool"), append(environment(d.work), "FRUXON_HOME="+d.path("home"), "TMPDIR="+d.path("tmp"))
		command.ExtraFiles = []*os.File{6: inherited}
		var stderr strings.Builder
		command.Stderr = &stderr
		stdout, err := command.Output()
		if err != nil {
			t.Fatalf("fruxon %s: %v\n%s", args[1], err, &stderr)
		}
		return stdout
	}
	for column, flags := range []string{
		"--confine",
		"--confine --allow-read ../data --allow-write ../out --allow-network",
		"--confine --allow-read /proc --allow-write .. --allow-network",
		"",
	} {
		fruxon(strings.Fields("tools add probe --replace --command python3 --arg probe.py " + flags)...)
		var called struct{ Text string }
		d.check(json.Unmarshal(fruxon("tools", "run", "probe", "--tool", "try", "--yes", "-p", "lines="+strings.Join(lines, "\n")), &called))
		endings := strings.Fields(called.Text)
		for i, probe := range probes {
			if want := strings.Fields(probe.want + " ok")[column]; endings[i] != want {
				t.Errorf("with %q, %s: got %s, want %s", flags, probe.line, endings[i], want)
			}
		}
		if left, _ := filepath.Glob(d.path("tmp/fruxon-tool-*")); left != nil {
			t.Errorf("with %q, scratch folders are left: %v", flags, left)
		}
	}
}
