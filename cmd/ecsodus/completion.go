package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"ecsodus/pkg/survey"
)

// Each script asks "ecsodus complete-words" and offers files when that has nothing, so none goes out of date.
var completionScripts = map[string]string{
	"bash": `_ecsodus() {
  local IFS=$'\n'
  COMPREPLY=($(ecsodus complete-words "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _ecsodus ecsodus
`,
	"zsh": `(( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }
_ecsodus() {
  local -a found=(${(f)"$(ecsodus complete-words "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -- $found; else _files; fi
}
compdef _ecsodus ecsodus
`,
	"fish": `function __ecsodus
  set -l current (commandline -ct)
  set -l found (ecsodus complete-words (commandline -opc)[2..] "$current" 2>/dev/null)
  if set -q found[1]; printf '%s\n' $found; else; __fish_complete_path "$current"; end
end
complete -c ecsodus -f -a '(__ecsodus)'
`,
}

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionCmd) Help() string {
	return `It completes commands, flags, their fixed values, and the names of regions, profiles and runs. Add one of these to your shell's start-up file:

  eval "$(ecsodus completion bash)"    # ~/.bashrc
  eval "$(ecsodus completion zsh)"     # ~/.zshrc
  ecsodus completion fish | source     # ~/.config/fish/config.fish`
}

func (c *completionCmd) Run(out *console) error {
	return out.printf("%s", completionScripts[c.Shell])
}

// completeWordsCmd prints what the last of the words may become.
type completeWordsCmd struct {
	Words []string `arg:"" optional:""`
}

func (c *completeWordsCmd) Run(ctx context.Context, parsed *kong.Context, out *console) error {
	if len(c.Words) == 0 {
		return nil
	}
	typed, current := c.Words[:len(c.Words)-1], c.Words[len(c.Words)-1]
	for _, word := range candidates(ctx, parsed.Model.Node, typed, current) {
		if strings.HasPrefix(word, current) {
			if err := out.printf("%s\n", word); err != nil {
				return err
			}
		}
	}
	return nil
}

func candidates(ctx context.Context, node *kong.Node, typed []string, current string) (words []string) {
	var awaited *kong.Flag
	arguments := 0
	for _, word := range typed {
		flag := slices.IndexFunc(node.Flags, func(f *kong.Flag) bool { return word == "--"+f.Name || word == "-"+string(f.Short) })
		child := slices.IndexFunc(node.Children, func(n *kong.Node) bool { return word == n.Name })
		switch {
		case word == "=": // bash splits --flag=value.
		case awaited != nil:
			awaited = nil
		case flag >= 0 && !node.Flags[flag].IsBool():
			awaited = node.Flags[flag]
		case child >= 0:
			node = node.Children[child]
		case !strings.HasPrefix(word, "-"):
			arguments++
		}
	}

	var next *kong.Positional
	if arguments < len(node.Positional) {
		next = node.Positional[arguments]
	}
	switch {
	case awaited != nil && awaited.Name == "region":
		words = survey.KnownRegions()
	case awaited != nil && awaited.Name == "profile":
		words = profilesToOffer()
	case awaited != nil:
		if strings.Contains(awaited.PlaceHolder, "|") {
			words = strings.Split(awaited.PlaceHolder, "|")
		}
	case strings.HasPrefix(current, "-") || len(node.Positional)+len(node.Children) == 0:
		for _, flag := range slices.Concat(node.AllFlags(true)...) {
			words = append(words, "--"+flag.Name)
		}
	case next == nil:
		for _, child := range node.Children {
			if !child.Hidden {
				words = append(words, child.Name)
			}
		}
	case next.Name == "run":
		words = runsToOffer(ctx)
	case next.Enum != "":
		words = next.EnumSlice()
	}
	return words
}

// runsToOffer gives up quickly and silently, since someone is waiting at a prompt.
func runsToOffer(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	d, err := findDeployment(ctx, "")
	if err != nil {
		return nil
	}
	names, _ := d.latestRuns(ctx)
	return names
}
