//go:build interop

package interop

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

// nobody runs the server when the tests run as root, which PostgreSQL refuses.
const nobody = 65534

func TestStoreOnPostgres(t *testing.T) {
	t.Parallel()
	address, log := startPostgres(t)
	cmd := exec.Command("go", "test", "-C", repository, "-count=1", "-v", "./internal/server", "./internal/server/store/...")
	cmd.Env = append(os.Environ(), "FRUXON_TEST_POSTGRES="+address)
	report := mustRun(t, cmd)
	if strings.Contains(report, "--- SKIP") {
		t.Errorf("a test was skipped:\n%s", report)
	}
	// Passing proves nothing if the tests fell back to SQLite, or there are none.
	databases := strings.Count(log(), "CREATE SCHEMA test_")
	if databases == 0 {
		t.Fatalf("no test used the server:\n%s", report)
	}
	t.Logf("%d tests passed, using %d schemas on the server", strings.Count(report, "--- PASS"), databases)
}

// startPostgres returns the URL of a server that listens only on a private unix socket.
func startPostgres(t *testing.T) (address string, log func() string) {
	t.Helper()
	server := newPostgres(t)
	return server.address("postgres"), server.log
}

// postgres is a server that a test can stop and start again.
type postgres struct {
	t         *testing.T
	dir       string
	command   func(program string, args ...string) *exec.Cmd
	process   *os.Process
	log       func() string
	databases atomic.Int64
}

func newPostgres(t *testing.T) *postgres {
	t.Helper()
	// The programs go here too, since another user may not be able to enter the
	// repository. t.TempDir is closed to that user, and too long for a socket.
	dir, err := os.MkdirTemp("", "fruxon-pg-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	condaInstallAt(t, filepath.Join(dir, "env"), "postgresql=18.6")

	var user *syscall.Credential
	if os.Geteuid() == 0 {
		user = &syscall.Credential{Uid: nobody, Gid: nobody}
		must(t, os.Chown(dir, nobody, nobody))
	}
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(dir, "env", "bin", program), args...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: user}
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "PGDATA=" + filepath.Join(dir, "data")}
		return cmd
	}
	mustRun(t, command("initdb", "--username=fruxon", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"))
	server := &postgres{t: t, dir: dir, command: command}
	server.start()
	return server
}

func (p *postgres) start() {
	cmd := p.command("postgres", "-k", p.dir, "-c", "listen_addresses=", "-c", "fsync=off", "-c", "max_connections=300", "-c", "log_statement=ddl")
	p.log = serve(p.t, cmd, func() bool {
		return p.command("pg_isready", "--host", p.dir, "--username=fruxon", "--dbname=postgres").Run() == nil
	})
	p.process = cmd.Process
}

func (p *postgres) stop(signal syscall.Signal) {
	must(p.t, p.process.Signal(signal))
	if !eventually(patience, func() bool { return p.process.Signal(syscall.Signal(0)) != nil }) {
		p.t.Errorf("PostgreSQL did not stop:\n%s", p.log())
	}
}

func (p *postgres) address(database string) string {
	return "postgres://fruxon@/" + database + "?" + url.Values{"host": {p.dir}}.Encode()
}

// behindProxy makes a database, and returns its own address and that through a new proxy.
func (p *postgres) behindProxy(t *testing.T) (direct, proxied string, proxy *databaseProxy) {
	name := fmt.Sprint("proxied", p.databases.Add(1))
	mustRun(t, p.command("createdb", "--host", p.dir, "--username=fruxon", name))
	proxy = newDatabaseProxy(t, filepath.Join(p.dir, ".s.PGSQL.5432"))
	return p.address(name), "postgres://fruxon@" + proxy.address + "/" + name + "?sslmode=disable", proxy
}
