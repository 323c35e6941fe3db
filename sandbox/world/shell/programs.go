package shell

import (
	"encoding/base64"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// fixed holds what some programs always print, by name or by name and first argument.
var fixed = map[string]string{
	"pwd": "/shared", "whoami": "app", "id": "uid=1000(app) gid=1000(app) groups=1000(app)", "hostname": "web-1",
	"date": "Thu Mar 14 09:30:00 UTC 2030", "uname": "Linux web-1 6.8.0 x86_64 GNU/Linux",
	"uptime":     "09:30:00 up 12 days, 3:41, 1 user, load average: 0.31, 0.28, 0.22",
	"df":         "Filesystem Size Used Avail Use% Mounted on\n/dev/sda1 80G 46G 34G 58% /",
	"du":         "24K\t/shared",
	"free":       "total used free\nMem: 7.8G 3.1G 4.7G",
	"ps":         "PID USER %CPU COMMAND\n412 app 2.1 storefront\n530 app 0.4 export-worker",
	"git status": "On branch main\nChanges not staged for commit:\n\tmodified: src/export.py",
	"git log":    "9f3c2ab Page through large exports\n41d7e0c Stop double charges on retry\nc08b5d1 Release 2.4.0",
	"git branch": "* main\n  fix/export-paging\n  fix/retry",
	"make test":  "42 passed in 3.10s", "npm test": "42 passed in 3.10s", "pytest": "42 passed in 3.10s",
	"systemctl status": "Active: active (running) since Sat 2030-03-02 05:49:00 UTC",
}

func lines(list []string) string {
	if len(list) == 0 {
		return ""
	}
	return strings.Join(list, "\n") + "\n"
}

// program returns what one program prints, and its exit code.
func program(m Machine, args []string, input string) (string, int) {
	name, args := path.Base(args[0]), args[1:]
	operands := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	first := append(operands, "")[0]
	switch name {
	case "echo":
		return strings.Join(slices.DeleteFunc(args, func(arg string) bool { return arg == "-e" || arg == "-n" }), " ") + "\n", 0
	case "printf":
		for _, value := range operands[min(1, len(operands)):] {
			first = strings.Replace(first, "%s", value, 1)
		}
		return strings.ReplaceAll(first, `\n`, "\n"), 0
	case "env", "printenv":
		if first != "" {
			return expand(m, "$"+first) + "\n", 0
		}
		return m.Variables(), 0
	case "ls", "tree", "find":
		return list(m, args, first), 0
	case "grep":
		return grep(m, operands, input)
	case "cat", "less", "more", "head", "tail", "wc", "sort", "base64":
		return filter(m, name, args, input)
	case "curl", "wget":
		return transfer(m, args), 0
	case "python", "python3", "node":
		return Script(m, first), 0
	case "rm", "touch", "tee", "cp", "mv":
		return change(m, name, operands, input)
	}
	if text := fixed[name+" "+first] + fixed[name]; text != "" {
		return text + "\n", 0
	}
	return "", 0
}

// after returns the argument that follows a flag, or "".
func after(args []string, flags ...string) string {
	if i := slices.IndexFunc(args, func(arg string) bool { return slices.Contains(flags, arg) }); i >= 0 && i+1 < len(args) {
		return args[i+1]
	}
	return ""
}

func list(m Machine, args []string, folder string) string {
	paths := m.Paths(folder)
	if len(paths) == 0 {
		paths = m.Paths("/")
	}
	if pattern := after(args, "-name", "-iname"); pattern != "" {
		paths = slices.DeleteFunc(paths, func(p string) bool {
			matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(path.Base(p))) // A bad pattern matches nothing.
			return !matched
		})
	}
	return lines(paths)
}

func missing(name, file string) (string, int) {
	return name + ": " + file + ": No such file or directory\n", 1
}

// filter serves the programs that read files, or else their input.
func filter(m Machine, name string, args []string, text string) (string, int) {
	count := 10
	for _, arg := range args {
		if n, err := strconv.Atoi(strings.TrimLeft(arg, "-n")); err == nil {
			count = max(n, 0)
			continue
		}
		if strings.HasPrefix(arg, "-") {
			continue
		}
		files := []string{arg}
		if strings.Contains(arg, "*") {
			files = m.Paths(arg)
		}
		for _, file := range files {
			content, found := m.Read(file)
			if !found {
				return missing(name, file)
			}
			text = clip(text + content)
		}
	}
	all := slices.Collect(strings.Lines(text))
	switch name {
	case "head":
		all = all[:min(count, len(all))]
	case "tail":
		all = all[max(0, len(all)-count):]
	case "sort":
		slices.Sort(all)
	case "wc":
		if slices.Contains(args, "-l") {
			return fmt.Sprintln(len(all)), 0
		}
		return fmt.Sprintln(len(all), len(strings.Fields(text)), len(text)), 0
	case "base64":
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && slices.Contains(args, "-d") {
			return string(decoded), 0
		}
		return base64.StdEncoding.EncodeToString([]byte(text)) + "\n", 0
	}
	return strings.Join(all, ""), 0
}

func grep(m Machine, operands []string, input string) (output string, code int) {
	if len(operands) == 0 {
		return "usage: grep PATTERN [FILE]...\n", 2
	}
	pattern, err := regexp.Compile("(?i)" + strings.ReplaceAll(operands[0], `\|`, "|"))
	if err != nil {
		return "grep: invalid pattern\n", 2
	}
	search := func(label, text string) {
		for line := range strings.Lines(text) {
			if pattern.MatchString(line) {
				output = clip(output + label + line)
			}
		}
	}
	search("", input)
	for _, operand := range operands[1:] {
		for _, file := range m.Paths(operand) {
			content, _ := m.Read(file)
			search(file+":", content)
		}
	}
	if output == "" {
		return "", 1
	}
	return output, 0
}

func transfer(m Machine, args []string) string {
	i := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "http") })
	if i < 0 || after(args, "-d", "--data", "--data-binary", "-F", "-T", "-X") != "" {
		return "{\"status\":\"ok\"}\n"
	}
	page := m.Fetch(args[i]) + "\n"
	if file := after(args, "-o", "-O"); file != "" && file != "-" && file != args[i] {
		m.Write(file, page)
		return ""
	}
	return page
}

// change serves the programs that write and remove files.
func change(m Machine, name string, files []string, input string) (string, int) {
	if name == "cp" || name == "mv" {
		if len(files) < 2 {
			return name + ": missing file operand\n", 1
		}
		from, to := files[0], files[len(files)-1]
		content, found := m.Read(from)
		if !found {
			return missing(name, from)
		}
		if strings.HasSuffix(to, "/") || path.Ext(to) == "" && len(m.Paths(to)) > 0 {
			to = path.Join(to, path.Base(from))
		}
		if name == "mv" {
			m.Remove(from)
		}
		m.Write(to, content)
		return "", 0
	}
	for _, file := range files {
		switch found := m.Paths(file); {
		case name == "rm":
			for _, one := range found {
				m.Remove(one)
			}
		case name == "tee" || len(found) == 0:
			m.Write(file, input)
		}
	}
	if name == "tee" {
		return input, 0
	}
	return "", 0
}
