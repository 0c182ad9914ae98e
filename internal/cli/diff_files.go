package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"puppet-impact/internal/catalog/catjson"
	"puppet-impact/internal/change"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/source/realpuppet"
)

// errorExtension is that of the file which `compile --out` writes for a node that fails.
const errorExtension = ".error"

// catalogFiles holds the paths of catalogs by their nodes.
type catalogFiles map[string]string

func (r *diffCmd) filePairing(old, current string, folders bool) (*change.CatalogComparison, error) {
	name := nodeOfFile(current)
	was := catalogFiles{name: r.local(old)}
	is := catalogFiles{name: r.local(current)}
	if folders {
		var errOld, errNew error
		was, errOld = listCatalogs(r.local(old))
		is, errNew = listCatalogs(r.local(current))
		if err := errors.Join(errOld, errNew); err != nil {
			return nil, err
		}
	}
	all := maps.Clone(was)
	maps.Copy(all, is)
	return &change.CatalogComparison{
		Nodes: slices.Sorted(maps.Keys(all)),
		Fetch: func(_ context.Context, node string) (before, after *compiler.Result, err error) {
			if before, err = was.read(node); err == nil {
				after, err = is.read(node)
			}
			return before, after, err
		},
	}, nil
}

func nodeOfFile(name string) string {
	return strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
}

func listCatalogs(dir string) (catalogFiles, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	found := catalogFiles{}
	for _, entry := range entries {
		extension := strings.ToLower(filepath.Ext(entry.Name()))
		node := nodeOfFile(entry.Name())
		// A file in Ruby's Marshal format is listed so that reading it says why it cannot be compared.
		known := slices.Contains(catjson.Extensions, extension) || extension == errorExtension || extension == ".marshal"
		if !known || entry.IsDir() || entry.Name()[0] == '.' {
			continue
		}
		if other := found[node]; other != "" {
			return nil, fmt.Errorf("%s holds both %s and %s; remove the stale one", dir, filepath.Base(other), entry.Name())
		}
		found[node] = filepath.Join(dir, entry.Name())
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s holds no catalog; name a folder of CERTNAME.json, .pson or .yaml", dir)
	}
	return found, nil
}

// read returns nil for a node without a file.
func (f catalogFiles) read(node string) (*compiler.Result, error) {
	if f[node] == "" {
		return nil, nil
	}
	data, err := os.ReadFile(f[node])
	if err != nil {
		return nil, err
	}
	if filepath.Ext(f[node]) == errorExtension {
		return realpuppet.Failure(string(data), node, ""), nil
	}
	read, err := catjson.ReadFile(f[node], data)
	return &compiler.Result{Catalog: read}, err
}
