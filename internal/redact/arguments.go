package redact

import (
	"regexp"
	"slices"
	"strings"
)

var (
	flagName   = regexp.MustCompile(`^--?[A-Za-z][\w.-]*$`)
	nextFlag   = regexp.MustCompile(`^(?:--[A-Za-z][\w.-]*|-[A-Za-z][a-z-]*)(?:=|$)`)
	wordFlag   = regexp.MustCompile(`^-[a-z]+(?:[-_.][a-z0-9]+)*$|^-[a-z]{3,}(?:[A-Z][a-z]+)+$`)
	userFlag   = regexp.MustCompile(`^(?:-[uU]|-u[a-z]+|--?(?:[a-z]+-)?(?:user|username|login))(?:=|$)`)
	headerFlag = regexp.MustCompile(`^(?:-H|--?(?:[a-z]+-)?headers?)$`)
	// portOrPath matches what else follows a short flag: ports and their mappings, versions and paths.
	portOrPath = regexp.MustCompile(`^(?:(?:\[[\da-f:]+\]:|localhost:)?\d{1,5}(?:[-:.,]+\d{1,5})*(?:/(?:tcp|udp))?$|(?:\.{0,2}|~|[A-Za-z]:)[/\\]|\.$)`)
)

// AddArguments learns the secrets on a command line: after a flag, and inside an
// argument that is a URL, a connection string, a header, JSON or another command line.
func (r *Redactor) AddArguments(args []string) { r.addArguments(args, maxNesting) }

func (r *Redactor) addArguments(args []string, depth int) {
	hasUser := slices.ContainsFunc(args, userFlag.MatchString)
	for i, arg := range args {
		r.addInner(arg, depth)
		switch name, value, joined := strings.Cut(arg, "="); {
		case joined && flagName.MatchString(name):
			r.addFlag(name, "=", value, hasUser)
			r.addInner(value, depth)
		case joined && !strings.ContainsAny(name, "/ ;{\"'"):
			r.addPair(name, name+"=", value)
			r.addInner(value, depth)
		case strings.HasPrefix(arg, "-p") && len(arg) > 2 && (!wordFlag.MatchString(arg) || hasUser && len(arg) >= 10 && !namesSecret(arg)):
			// A word such as -port is a flag of its own, and not -p with a password.
			r.addFlag("-p", "", arg[2:], hasUser)
		case looksRandom(arg, 20) && !strings.ContainsAny(arg, "/@.= "):
			r.keep("secret", arg)
		}
		if i > 0 && flagName.MatchString(args[i-1]) && !nextFlag.MatchString(arg) {
			r.addFlag(args[i-1], " ", arg, hasUser)
		}
		if i > 1 && headerFlag.MatchString(args[i-2]) && flagName.MatchString("-"+args[i-1]) && !nextFlag.MatchString(arg) {
			r.AddHeader(args[i-1], arg)
		}
	}
}

// addFlag learns a flag's value. joint is what stands between the two.
func (r *Redactor) addFlag(flag, joint, value string, hasUser bool) {
	name, rest, paired := strings.Cut(value, ":")
	switch {
	case headerFlag.MatchString(flag):
		if paired && flagName.MatchString("-"+name) && !strings.HasPrefix(rest, "//") {
			r.AddHeader(name, strings.TrimSpace(rest))
		}
	case namesSecret(flag):
		r.addPair(flag, flag+joint, value)
	case portOrPath.MatchString(value) || strings.Contains(value, "://"):
	case userFlag.MatchString(flag):
		r.addPassword(name+":", rest, "")
	case flag == "-p" || flag == "-P":
		// A plain word here is as often a profile, a project or a package, unless a user is named too.
		if hasUser || !plain.MatchString(value) || namesSecret(value) || len(value) >= 12 && !strings.ContainsAny(value, "-_./@") {
			r.addPassword(flag+joint, value, "")
		} else {
			r.keepPhrase(flag + joint + value)
		}
	case slices.Contains([]string{"-a", "-k", "-t", "-w"}, flag) && !plain.MatchString(value) && !strings.ContainsAny(value, "/ "):
		r.keep("password", value)
	}
}

// addPair learns a value if its name suggests a secret. before is the text that led up to the value.
func (r *Redactor) addPair(name, before, value string) {
	if namesSecret(name) && !isSwitch(value) {
		r.addNamed(name, value)
		r.addPassword(before, value, "")
		if namesLogin(name) || strings.EqualFold(name, "cookie") {
			r.AddHeader(name, value)
		}
	}
}

// addPassword learns a password. One that is too short to replace everywhere is
// replaced together with the text that stood around it.
func (r *Redactor) addPassword(before, password, after string) {
	r.keep("password", password)
	if password != "" && !distinctive(password) {
		r.keepPhrase(before + password + after)
	}
}

func (r *Redactor) keepPhrase(phrase string) {
	forms := spellings(phrase)
	if flag, value, ok := strings.Cut(phrase, " "); ok {
		// A server may print its arguments as a list.
		for _, joint := range []string{`", "`, `","`, `', '`, ","} {
			forms = append(forms, flag+joint+value)
		}
	}
	r.values, r.secrets = merge(r.values, forms), merge(r.secrets, forms)
}
