//go:build interop

package interop

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// withRegistries lends a sandbox the developer's registry settings, and nothing else.
func withRegistries(t *testing.T, path string) *sandbox {
	t.Helper()
	s := newSandbox(t)
	home, err := os.UserHomeDir()
	must(t, err)
	s.setenv("PATH", path+string(os.PathListSeparator)+os.Getenv("PATH"))
	s.setenv("NPM_CONFIG_USERCONFIG", filepath.Join(home, ".npmrc"))
	s.setenv("XDG_CONFIG_HOME", filepath.Join(home, ".config"))
	s.setenv("npm_config_cache", filepath.Join(repository, ".cache", "interop", "npm-cache"))
	s.setenv("UV_PYTHON_DOWNLOADS", "never")
	for _, entry := range os.Environ() {
		for _, prefix := range []string{"NPM_CONFIG_", "PIP_", "UV_", "SSL_CERT_", "NODE_EXTRA_CA_CERTS=", "HTTPS_PROXY=", "NO_PROXY="} {
			if strings.HasPrefix(strings.ToUpper(entry), prefix) {
				s.env = append(s.env, entry)
			}
		}
	}
	s.write("a.agent.yaml", "id: a\ndefinition:\n  mcpServers: [kit]\n  provider: {providerId: openai, model: unused}\n")
	return s
}

func TestSourcesArePinnedLockedAndInstalledAfresh(t *testing.T) {
	t.Parallel()
	managers := pipInstall(t, "uv==0.13.15", "pipx==1.21.8")
	for _, c := range []struct{ scheme, pkg, function, parameter, want string }{
		{"npm", everythingPackage, "echo", "message=hello", "Echo: hello"},
		{"uvx", "mcp-server-time", "get_current_time", "timezone=Asia/Tokyo", "+09:00"},
		{"pipx", "mcp-server-time", "get_current_time", "timezone=Asia/Tokyo", "+09:00"},
	} {
		t.Run(c.scheme, func(t *testing.T) {
			t.Parallel()
			s := withRegistries(t, managers)
			var added struct{ Command, Version string }
			s.fruxon(0, "tools", "add", "kit", "--from", c.scheme+":"+c.pkg).decode(&added)
			wantContains(t, added.Command, filepath.Join(s.home, "fruxon", "packages", c.scheme))
			wantContains(t, added.Command, "@"+added.Version+"/")
			s.fruxon(0, "tools", "lock")
			locked, err := os.ReadFile(filepath.Join(s.home, "fruxon.lock"))
			must(t, err)
			if strings.Contains(string(locked), s.home) {
				t.Errorf("the lock file holds a path of this machine:\n%s", locked)
			}

			fresh := withRegistries(t, managers)
			fresh.write("fruxon.lock", string(locked))
			wantContains(t, fresh.fruxon(16, "tools", "install", "--locked").stderr, added.Version)
			fresh.fruxon(0, "tools", "install", "--locked", "--yes")
			fresh.fruxon(0, "tools", "lock", "--check")
			wantContains(t, fresh.fruxon(0, "tools", "run", "kit", "--tool", c.function, "-p", c.parameter, "--yes").stdout, c.want)

			// The time server writes the local zone into its schemas. The other never changes, so the file does.
			if c.scheme == "npm" {
				fresh.write("fruxon.lock", strings.Replace(string(locked), "Echoes", "Repeats", 1))
			} else {
				fresh.setenv("TZ", "Pacific/Chatham")
			}
			drift := fresh.fruxon(12, "tools", "lock", "--check")
			wantContains(t, drift.stderr, "kit."+c.function+" (changed)")
			wantContains(t, drift.stdout, "description")

			s.fruxon(0, "tools", "remove", "kit")
			if left, _ := os.ReadDir(filepath.Join(s.home, "fruxon", "packages", c.scheme)); len(left) > 0 {
				t.Errorf("removing the tool left %v", left)
			}
			s.fruxon(11, "tools", "add", "kit", "--from", c.scheme+":"+strings.TrimSuffix(c.pkg, "@"+added.Version)+"@0.0.999")
		})
	}
}
