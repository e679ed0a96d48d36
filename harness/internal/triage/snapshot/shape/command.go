package shape

import (
	"regexp"
	"strings"
)

// Command is what a kubectl command line, or a file's path, says about the text that follows.
type Command struct {
	// Resource is as typed: "mc", "machines.machine.sapcloud.io". It is empty if several were asked for.
	Resource, Name, Namespace string
	// CloudCLI says that the command was a cloud's own.
	CloudCLI bool
}

var commandLine = regexp.MustCompile(`^(?:[^:#"]{0,80}[$%❯➜>]\s*|\S{1,60}:\S{0,80}[$#]\s*|\[[^\]]{1,80}\]#\s*|#\s*|➜.{0,60}\s)?(?:sudo |watch )?(kubectl|k|kc|ks|oc|aws|az|gcloud|openstack|aliyun) +([a-z-].*)`)

func isCommand(body string) bool {
	if strings.HasPrefix(body, "$ ") {
		return true
	}
	if len(body) > 500 {
		return false
	}
	// The expression is slow beside this test, and most lines of a dump get here.
	for _, word := range []string{" get ", " describe ", " logs ", " --", " list", " show "} {
		if strings.Contains(body, word) {
			return commandLine.MatchString(body)
		}
	}
	return false
}

func parseCommand(body string) Command {
	found := commandLine.FindStringSubmatch(body)
	if found == nil {
		return Command{}
	}
	if program := found[1]; program[0] != 'k' && program != "oc" {
		return Command{CloudCLI: true}
	}
	var command Command
	var operands []string
	arguments, _, _ := strings.Cut(found[2], "|")
	words := strings.Fields(arguments)
	for i := 0; i < len(words); i++ {
		flag, value, joined := strings.Cut(words[i], "=")
		switch flag {
		case "-n", "--namespace", "-o", "--output", "-l", "--selector", "--kubeconfig", "--context", "--field-selector", "--sort-by":
			if !joined && i+1 < len(words) {
				i++
				value = words[i]
			}
			if flag == "-n" || flag == "--namespace" {
				command.Namespace = value
			}
		default:
			if !strings.HasPrefix(flag, "-") {
				operands = append(operands, words[i])
			}
		}
	}
	if len(operands) < 2 || (operands[0] != "get" && operands[0] != "describe") || strings.Contains(operands[1], ",") {
		return command
	}
	command.Resource, command.Name, _ = strings.Cut(operands[1], "/")
	if len(operands) == 3 && command.Name == "" {
		command.Name = operands[2]
	}
	return command
}
