// Package layers holds the tests that keep the module's imports pointing one way.
package layers

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/gomr-dev/gomr"

// layers lists folders from the top down; a folder's subfolders go with it. A
// package may import only its own layer and those below.
var layers = [][]string{
	{"cmd", "examples", "integration", "gomrtest", "internal/protogen"},
	{"."},
	{"internal/cli"},
	{"internal/runner", "internal/doctor", "internal/inspect", "internal/report"},
	{"internal/local", "internal/yarn"},
	{"internal/driver", "internal/staging", "internal/commit", "internal/shuffle", "internal/streaming"},
	{"internal/task", "internal/scheduler", "internal/workdir"},
	{"internal/formats", "internal/sidefiles"},
	{"mapper"},
	{"splitter", "spill", "internal/vfs"},
	{"hdfsinput"},
	{"internal/login", "internal/truststore"},
	{"internal/ipc", "internal/sasl", "internal/token"},
	{"internal/seqfile", "internal/compress", "internal/codec"},
	{"internal/conf", "internal/job", "internal/writable", "internal/panics", "internal/scan", "internal/pagecache", "hdfsinput/located"},
}

// layerOf returns the index of the layer that names dir most exactly, or -1.
func layerOf(dir string) int {
	for {
		if i := slices.IndexFunc(layers, func(dirs []string) bool { return slices.Contains(dirs, dir) }); i >= 0 {
			return i
		}
		if dir = path.Dir(dir); dir == "." {
			return -1
		}
	}
}

// sources parses every Go file of the module but tests, for whatever platform.
func sources(t *testing.T) map[string]*ast.File {
	t.Helper()
	root := os.DirFS("../..")
	files := map[string]*ast.File{}
	err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "testdata/") {
			return err
		}
		text, err := fs.ReadFile(root, name)
		if err == nil {
			files[name], err = parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		}
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("%d files, %v", len(files), err)
	}
	return files
}

// imports returns a file's imports; those of this module are folders, such as "internal/conf".
func imports(file *ast.File) (own, others []string) {
	for _, spec := range file.Imports {
		name, _ := strconv.Unquote(spec.Path.Value)
		if rest, ok := strings.CutPrefix(name, module); ok {
			own = append(own, path.Join(".", rest))
		} else {
			others = append(others, name)
		}
	}
	return own, others
}

func TestImportsPointDown(t *testing.T) {
	for name, file := range sources(t) {
		layer := layerOf(path.Dir(name))
		if layer < 0 {
			t.Errorf("%s is in no layer", name)
		}
		own, _ := imports(file)
		for _, dir := range own {
			if other := layerOf(dir); 0 <= other && other < layer {
				t.Errorf("%s imports %s, which is above it", name, dir)
			}
		}
	}
}

func TestSomePackagesDoWithout(t *testing.T) {
	forbidden := map[string][]string{
		"internal/scheduler": {"os", "net", "sync", "internal/vfs"},    // a state machine with no I/O
		"splitter":           {"net", "hdfsinput", "internal/vfs"},     // no network code
		"spill":              {"net", "internal/job", "internal/conf"}, // bytes, not jobs
	}
	for name, file := range sources(t) {
		own, others := imports(file)
		for _, imported := range append(own, others...) {
			if imported == "C" || slices.Contains(forbidden[path.Dir(name)], imported) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
	}
}

// Another module could not name such a type, so could not use the package on its own.
func TestLibrariesShowNoInternalTypes(t *testing.T) {
	for name, file := range sources(t) {
		if !slices.Contains([]string{"hdfsinput", "hdfsinput/located", "splitter", "mapper", "spill"}, path.Dir(name)) {
			continue
		}
		own, _ := imports(file)
		ast.FileExports(file)
		ast.Inspect(file, func(node ast.Node) bool {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				qualifier, _ := selector.X.(*ast.Ident)
				if qualifier != nil && slices.ContainsFunc(own, func(dir string) bool {
					return strings.Contains(dir, "internal/") && path.Base(dir) == qualifier.Name
				}) {
					t.Errorf("%s shows %s.%s", name, qualifier, selector.Sel)
				}
			}
			return isPublic(node)
		})
	}
}

func isPublic(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.BlockStmt, *ast.ValueSpec:
		return false
	case *ast.FuncDecl:
		exported := true
		if node.Recv != nil {
			for part := range ast.Preorder(node.Recv.List[0].Type) {
				if name, ok := part.(*ast.Ident); ok {
					exported = name.IsExported()
				}
			}
		}
		return exported
	}
	return true
}
