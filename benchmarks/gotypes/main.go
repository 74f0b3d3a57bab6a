// Type-check Go source that is held in memory, for oracles.py and suggestions.py.
//
// Each line of standard input is a request, and each line of standard output lists its errors.
// Third-party packages are absent: go/types then keeps quiet about whatever depends on them.
package main

import (
	"encoding/json"
	"errors"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"io"
	"log"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

type request struct {
	Files   map[string]string // every .go and go.mod file, by path
	Folders []string          // the packages to check, with their tests
}

type fault struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

var (
	standard   = importer.ForCompiler(token.NewFileSet(), "source", nil)
	moduleLine = regexp.MustCompile(`(?m)^module\s+(\S+)`)
)

type program struct {
	positions *token.FileSet
	sources   map[string]string
	folders   map[string][]string // the files that build on linux/amd64
	modules   map[string]string   // from a module's path to its folder
	parsed    map[string]*ast.File
	imported  map[string]*types.Package
	unparsed  []fault
}

func load(sources map[string]string) *program {
	p := &program{token.NewFileSet(), sources, map[string][]string{}, map[string]string{},
		map[string]*ast.File{}, map[string]*types.Package{}, nil}
	target := build.Default
	target.GOOS, target.GOARCH, target.CgoEnabled = "linux", "amd64", true
	target.OpenFile = func(name string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(sources[name])), nil
	}
	for name, text := range sources {
		folder := path.Dir(name)
		if path.Base(name) == "go.mod" {
			if match := moduleLine.FindStringSubmatch(text); match != nil {
				p.modules[match[1]] = folder
			}
		} else if builds, _ := target.MatchFile(folder, path.Base(name)); builds {
			p.folders[folder] = append(p.folders[folder], name)
		}
	}
	return p
}

// files gives a folder's own package, with or without its tests, and its external tests.
func (p *program) files(folder string, tests bool) (own, external []*ast.File) {
	slices.Sort(p.folders[folder])
	for _, name := range p.folders[folder] {
		if !tests && strings.HasSuffix(name, "_test.go") {
			continue
		}
		if p.parsed[name] == nil {
			var err error
			p.parsed[name], err = parser.ParseFile(p.positions, name, p.sources[name], parser.SkipObjectResolution)
			if list, failed := err.(scanner.ErrorList); failed {
				p.unparsed = append(p.unparsed, fault{name, list[0].Pos.Line, "syntax error"})
			}
		}
		if file := p.parsed[name]; strings.HasSuffix(file.Name.Name, "_test") {
			external = append(external, file)
		} else {
			own = append(own, file)
		}
	}
	return own, external
}

func (p *program) Import(name string) (*types.Package, error) {
	for module, root := range p.modules {
		rest, inside := strings.CutPrefix(name+"/", module+"/")
		if folder := path.Join(root, rest); inside && p.folders[folder] != nil {
			if _, seen := p.imported[folder]; !seen {
				p.imported[folder] = nil // an import cycle ends here
				own, _ := p.files(folder, false)
				config := types.Config{Importer: p, FakeImportC: true, IgnoreFuncBodies: true, Error: func(error) {}}
				p.imported[folder], _ = config.Check(folder, p.positions, own, nil)
			}
			if p.imported[folder] != nil {
				return p.imported[folder], nil
			}
		}
	}
	if first, _, _ := strings.Cut(name, "/"); strings.Contains(first, ".") {
		return nil, errors.New("absent")
	}
	return standard.Import(name)
}

func (p *program) check(folder string) (faults []fault) {
	config := types.Config{Importer: p, FakeImportC: true, Error: func(err error) {
		at := p.positions.PositionFor(err.(types.Error).Pos, false)
		faults = append(faults, fault{at.Filename, at.Line, err.(types.Error).Msg})
	}}
	own, external := p.files(folder, true)
	config.Check(folder, p.positions, own, nil)
	config.Check(folder+"_test", p.positions, external, nil)
	return faults
}

func main() {
	build.Default.CgoEnabled = false // the standard library is read without a C compiler
	input, output := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for input.More() {
		var asked request
		if err := input.Decode(&asked); err != nil {
			log.Fatal(err)
		}
		p, faults := load(asked.Files), []fault{}
		for _, folder := range asked.Folders {
			faults = append(faults, p.check(folder)...)
		}
		if err := output.Encode(append(faults, p.unparsed...)); err != nil {
			log.Fatal(err)
		}
	}
}
