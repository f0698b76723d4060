package tf

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Parse returns the resources in a file of HCL, without ids. A Root binds their strings as it does those of Embed.
// Of a lifecycle block they keep prevent_destroy and ignore_changes.
func Parse(name string, source []byte) (resources []*Resource, err error) {
	file, err := read(name, source)
	if err != nil {
		return nil, err
	}
	for _, block := range resourceBlocks(file) {
		r := New(block.labels()[0], block.labels()[1], "")
		r.Node = block
		for _, entry := range ignoredIn(block).Items {
			reason, temporary := temporaryReason(entry)
			r.Ignores = append(r.Ignores, Entry{string(entry.at().SliceBytes(source)), reason, temporary})
		}
		if lifecycle := block.item("lifecycle"); lifecycle != nil {
			r.Protected = lifecycle.item("prevent_destroy") != nil && lifecycle.item("prevent_destroy").Code == "true"
			block.Items = slices.DeleteFunc(block.Items, func(it *Node) bool { return it == lifecycle })
		}
		block.walk(func(n *Node) {
			n.Finals = slices.DeleteFunc(n.Finals, func(f *Node) bool { return n.item(f.Name) != nil })
		})
		resources = append(resources, r)
	}
	return resources, nil
}

func parse(name string, source []byte) (*hclsyntax.Body, error) {
	file, diagnostics := hclsyntax.ParseConfig(source, name, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil, diagnostics
	}
	return file.Body.(*hclsyntax.Body), nil
}

// read returns a file as a block. Each node knows where it stands, and an element of a list has the comment on its line.
func read(name string, source []byte) (*Node, error) {
	body, err := parse(name, source)
	if err != nil {
		return nil, err
	}
	return reader{source, strings.Split(string(source), "\n")}.block(body, hcl.Range{}, false), nil
}

// readLeniently takes what is no HCL for an empty file. The plan says what is wrong with one that should be.
func readLeniently(name string, source []byte) *Node {
	if path.Ext(name) == ".tf" || path.Ext(name) == ".tfvars" {
		if file, err := read(name, source); err == nil {
			return file
		}
	}
	return &Node{}
}

type reader struct {
	source []byte
	lines  []string
}

// block takes no announcement from a block that is repeated, since it may not hold for each instance.
func (r reader) block(body *hclsyntax.Body, at hcl.Range, repeated bool) *Node {
	n := &Node{Kind: BlockNode, source: &origin{Range: at}}
	repeated = repeated || body.Attributes["count"] != nil || body.Attributes["for_each"] != nil
	for name, attribute := range body.Attributes {
		value := r.expression(attribute.Expr).named(name)
		if list, ok := attribute.Expr.(*hclsyntax.TupleConsExpr); ok && !repeated {
			for i, element := range list.Exprs {
				line := strings.TrimSpace(r.lines[element.Range().End.Line-1])
				if rest, alone := strings.CutPrefix(line, r.code(element)+","); alone && strings.HasPrefix(strings.TrimSpace(rest), "#") {
					value.Items[i].Comment = strings.TrimSpace(rest)
				}
			}
		}
		n.Items = append(n.Items, value)
	}
	for _, block := range body.Blocks {
		nested := r.block(block.Body, block.Range(), repeated).named(block.Type)
		nested.source.blockLabels, n.Items = block.Labels, append(n.Items, nested)
	}
	slices.SortFunc(n.Items, func(a, b *Node) int { return a.at().Start.Byte - b.at().Start.Byte })
	for line := at.Start.Line + 1; line < at.End.Line && !repeated; line++ {
		assignment, marked := strings.CutPrefix(strings.TrimSpace(r.lines[line-1]), finalMarker)
		if marked && !slices.ContainsFunc(n.Items, func(it *Node) bool { return it.at().Start.Line <= line && line <= it.at().End.Line }) {
			n.Finals = append(n.Finals, announced(assignment, line)...)
		}
	}
	return n
}

// announced takes only a constant from a comment, which no screen has looked into.
func announced(assignment string, line int) (finals []*Node) {
	body, err := parse("", []byte(assignment))
	if err != nil {
		return nil
	}
	for name, attribute := range body.Attributes {
		final, constant := reader{source: []byte(assignment)}.expression(attribute.Expr).named(name), true
		final.walk(func(n *Node) {
			constant = constant && !holdsReference(n) && (n.Code == "" || n.Kind == CodeNode && json.Valid([]byte(n.Code)))
		})
		if final.source.Start.Line = line; constant {
			finals = append(finals, final)
		}
	}
	return finals
}

func (r reader) code(e hclsyntax.Expression) string { return string(e.Range().SliceBytes(r.source)) }

// expression gives a CodeNode the parts that may hold strings as its items, for the search for credentials.
func (r reader) expression(expression hclsyntax.Expression) *Node {
	n := &Node{Kind: CodeNode, Code: r.code(expression), source: &origin{Range: expression.Range()}}
	var parts []hclsyntax.Expression
	switch e := expression.(type) {
	case *hclsyntax.TemplateExpr:
		return r.template(e)
	case *hclsyntax.ObjectConsExpr:
		n.Kind, n.Code = ObjectNode, ""
		for _, item := range e.Items {
			key, constant := Constant(item.KeyExpr, nil)
			if !constant {
				key, n.Kind, n.Code = "key", CodeNode, r.code(e) // A computed key has no name.
			}
			n.Items = append(n.Items, r.expression(item.ValueExpr).named(key))
		}
	case *hclsyntax.TupleConsExpr:
		n.Kind, n.Code, parts = ListNode, "", e.Exprs
	case *hclsyntax.FunctionCallExpr:
		if parts = e.Args; !e.ExpandFinal {
			n.Kind, n.Code = CallNode, e.Name
		}
	case *hclsyntax.ConditionalExpr:
		parts = []hclsyntax.Expression{e.TrueResult, e.FalseResult}
	case *hclsyntax.ForExpr:
		parts = []hclsyntax.Expression{e.CollExpr, e.ValExpr}
	case *hclsyntax.IndexExpr:
		parts = []hclsyntax.Expression{e.Collection}
	case *hclsyntax.ParenthesesExpr:
		parts = []hclsyntax.Expression{e.Expression}
	case *hclsyntax.TemplateWrapExpr:
		parts = []hclsyntax.Expression{e.Wrapped}
	}
	for _, part := range parts {
		n.Items = append(n.Items, r.expression(part))
	}
	return n
}

func (r reader) template(e *hclsyntax.TemplateExpr) *Node {
	n := &Node{Kind: TextNode, source: &origin{Range: e.Range()}}
	for _, part := range e.Parts {
		if literal, ok := part.(*hclsyntax.LiteralValueExpr); ok && literal.Val.Type() == cty.String {
			n.Pieces = append(n.Pieces, Piece{Text: literal.Val.AsString()})
		} else if code := r.code(part); strings.HasPrefix(code, "%{") {
			// A directive such as %{ if } is no expression, but a template of its own is.
			n.Pieces = append(n.Pieces, Piece{Reference: "chomp(<<EOT\n" + code + "\nEOT\n)"})
		} else {
			n.Pieces = append(n.Pieces, Piece{Reference: code})
		}
	}
	if n.Pieces = joined(n.Pieces); len(n.Pieces) == 1 && !holdsReference(n) {
		n.value, n.how = n.Pieces[0].Text, embedded
	}
	n.Heredoc = r.source[n.at().Start.Byte] == '<' && fitsHeredoc(n.flat("x"))
	return n
}

// Constant returns an expression's value if that is a string which the scope alone decides.
func Constant(expression hcl.Expression, scope *hcl.EvalContext) (string, bool) {
	value, diagnostics := expression.Value(scope)
	if diagnostics.HasErrors() || !value.IsKnown() || value.IsNull() || value.Type() != cty.String {
		return "", false
	}
	return value.AsString(), true
}

func resourceBlocks(file *Node) []*Node {
	return slices.DeleteFunc(slices.Clone(file.Items), func(it *Node) bool { return it.Name != "resource" || len(it.labels()) != 2 })
}

// declared returns the names of a file's variables.
func declared(file *Node) (names []string) {
	for _, it := range file.Items {
		if it.Name == "variable" {
			names = append(names, it.labels()...)
		}
	}
	return names
}
