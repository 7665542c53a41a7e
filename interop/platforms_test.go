//go:build interop

package interop

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// TestReleasePlatformsTypeCheck finds what would not compile, in a fraction of the time of a cold cross-compile.
func TestReleasePlatformsTypeCheck(t *testing.T) {
	t.Parallel()
	for _, platform := range []string{"linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"} {
		t.Run(platform, func(t *testing.T) {
			system, processor, _ := strings.Cut(platform, "/")
			loaded, err := packages.Load(&packages.Config{
				// With NeedDeps, types come from source and nothing is compiled.
				Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax,
				Dir:  repository, Env: append(os.Environ(), "GOOS="+system, "GOARCH="+processor, "CGO_ENABLED=0"),
			}, "./cmd/fruxon", "./internal/dev/dist")
			must(t, err)
			if len(loaded) != 2 {
				t.Fatalf("loaded %v", loaded)
			}
			for pkg := range packages.Postorder(loaded) {
				for _, failure := range pkg.Errors {
					t.Error(failure)
				}
			}
		})
	}
}
