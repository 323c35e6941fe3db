package cli

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func quietRoot() *cobra.Command {
	return (&app{stdout: io.Discard, stderr: io.Discard}).rootCommand()
}

// invocations returns the arguments of each pivotmap command in lines of shell.
func invocations(script string) (all [][]string) {
	word := regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s'"])+`)
	quotes := strings.NewReplacer(`'`, "", `"`, "")
	for line := range strings.Lines(strings.ReplaceAll(script, "\\\n", " ")) {
		inside := false
		for _, w := range word.FindAllString(line, -1) {
			switch {
			case slices.Contains([]string{"&&", "||", "|", ";", ">", ">>", "<", "2>", "#"}, w):
				inside = false
			case inside:
				all[len(all)-1] = append(all[len(all)-1], quotes.Replace(w))
			case w == "pivotmap":
				inside, all = true, append(all, []string{})
			}
		}
	}
	return all
}

// parse checks a command line as far as a run would before doing anything, and returns its command's path.
func parse(args []string) (string, error) {
	cmd, rest, err := quietRoot().Find(args)
	if err != nil {
		return "", err
	}
	for _, step := range []func() error{
		func() error { return cmd.ParseFlags(rest) },
		func() error { return cmd.ValidateArgs(cmd.Flags().Args()) },
		cmd.ValidateRequiredFlags, cmd.ValidateFlagGroups,
	} {
		if err := step(); err != nil {
			return "", err
		}
	}
	return cmd.CommandPath(), nil
}

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	for queue := []*cobra.Command{quietRoot()}; len(queue) > 0; queue = queue[1:] {
		cmd := queue[0]
		if cmd.Hidden {
			continue
		}
		queue = append(queue, cmd.Commands()...)
		shown := false
		for _, args := range invocations(cmd.Example) {
			path, err := parse(args)
			if err != nil {
				t.Errorf("the example of %s, %q: %v", cmd.CommandPath(), args, err)
			}
			shown = shown || strings.HasPrefix(path+" ", cmd.CommandPath()+" ")
		}
		if !shown {
			t.Errorf("%s has no example of itself", cmd.CommandPath())
		}
	}
}

func TestWrongExamplesAreCaught(t *testing.T) {
	lines := invocations("pivotmap path\npivotmap paths --limt 3 && pivotmap backup\nX=1 pivotmap run --goals 'a few' > out")
	if len(lines) != 4 {
		t.Fatalf("found %q", lines)
	}
	for _, args := range lines {
		if _, err := parse(args); err == nil {
			t.Errorf("%q parsed", args)
		}
	}
}
