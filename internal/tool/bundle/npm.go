package bundle

import (
	"compress/gzip"
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"

	"fruxon/internal/exitcode"
	"fruxon/internal/tool/install"
	"fruxon/internal/tool/source"
)

// fetchFromNPM has npm download the published archive, and unpacks it itself.
func fetchFromNPM(ctx context.Context, argument, scratch string) (fetched, error) {
	if !strings.HasPrefix(strings.ToLower(argument), "npm:") {
		return fetched{}, exitcode.New(exitcode.Validation, "invalid_source", "A package comes from a folder, npm: or github.com.").
			WithHint("Clone any other repository, and import its folder. For an MCP server's package or address, use: fruxon tools add <name> --from SPEC")
	}
	spec, err := source.Parse(argument)
	if err != nil {
		return fetched{}, err
	}
	wanted := spec.Package + "@latest"
	if spec.Version != "" {
		wanted = spec.Package + "@" + spec.Version
	}
	pack := install.Fetcher{
		Dir: scratch,
		Words: []string{
			"npm", "pack", "--prefix", scratch, "--pack-destination", scratch,
			"--ignore-scripts", "--dry-run=false", "--loglevel=error", "--no-update-notifier", wanted,
		},
	}
	if _, err := pack.Run(ctx); err != nil {
		if fault := exitcode.From(err); strings.Contains(fault.Message, "ETARGET") {
			return fetched{}, exitcode.New(exitcode.NotFound, "no_such_package", "npm knows no %s.", wanted).WithHint("Check the version.")
		}
		return fetched{}, err
	}
	// npm names the archive after the registry's version, which the package's own manifest need not give.
	prefix := strings.ReplaceAll(strings.TrimPrefix(spec.Package, "@"), "/", "-") + "-"
	written, _ := os.ReadDir(scratch) // With none, the error below stands.
	for _, file := range written {
		version := strings.TrimSuffix(strings.TrimPrefix(file.Name(), prefix), ".tgz")
		if pinned, err := source.Parse("npm:" + spec.Package + "@" + version); err == nil && pinned.Package == spec.Package && (spec.Version == "" || spec.Version == version) {
			files, err := readTarball(filepath.Join(scratch, file.Name()))
			return fetched{Origin{Name: spec.Package, Source: pinned.String(), Version: version}, files, source.Repository, path.Base(spec.Package)}, err
		}
	}
	return fetched{}, exitcode.New(exitcode.Server, "resolve_failed", "npm gave no archive of %s.", wanted).WithHint("Check npm's registry settings.")
}

func readTarball(name string) (*tree, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, damagedArchive(err)
	}
	return readArchive(unzipped, 1)
}
