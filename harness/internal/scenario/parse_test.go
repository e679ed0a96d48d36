package scenario_test

import (
	"encoding/json"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"

	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/internal/simulator/injection"
	"github.com/machinesim/machinesim/simulator/fault"
)

func inUTF16(order unicode.Endianness, mark unicode.BOMPolicy) func(string) string {
	return func(text string) string {
		encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
		Expect(err).NotTo(HaveOccurred())
		return encoded
	}
}

func untyped(text []byte) any {
	GinkgoHelper()
	var value any
	Expect(yaml.Unmarshal(text, &value)).To(Succeed())
	return value
}

var _ = Describe("Parse", func() {
	clean := withSteps("mark: größe/🙂", "wait: 1m")

	DescribeTable("reads a file as people save it", func(save func(string) string) {
		Expect(meaningOf(mustParse(save(clean)))).To(Equal(meaningOf(mustParse(clean))))
	},
		Entry("with a byte-order mark", func(text string) string { return "\ufeff" + text }),
		Entry("with CRLF", func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }),
		Entry("with comments and document marks", func(text string) string { return "# about\n---\n" + text + "---\n# end" }),
		Entry("in a Markdown fence", func(text string) string { return "```yaml\n" + text + "```\n" }),
		Entry("in UTF-16LE", inUTF16(unicode.LittleEndian, unicode.UseBOM)),
		Entry("in UTF-16BE", inUTF16(unicode.BigEndian, unicode.UseBOM)),
		Entry("as JSON, with tabs and escapes", func(text string) string {
			data, err := json.MarshalIndent(untyped([]byte(text)), "\t", "\t")
			Expect(err).NotTo(HaveOccurred())
			return "\t" + strings.NewReplacer("🙂", `\ud83d\ude42`, "/", `\/`).Replace(string(data))
		}),
	)

	It("gives each step its line, in a trigger too", func() {
		var lines []int
		parsed := mustParse(strings.ReplaceAll(withSteps("when:\n      call: create\n      do:\n        - wait: 1m"), "\n", "\r\n"))
		scenario.Walk(parsed.Steps, func(step *scenario.Step) { lines = append(lines, step.Line) })
		Expect(lines).To(Equal([]int{10, 13, 14}))
	})

	It("follows anchors, and lets a key override a merged one", func() {
		steps := mustParse(withSteps("expect: &a {pool: pool-a, ready: 1, within: 1m}", "expect: {ready: 2, <<: *a}")).Steps
		Expect(steps[1].Expect).To(Equal(&scenario.Expect{Pool: "pool-a", Ready: scenario.Exactly(2), Within: time.Minute}))
	})

	It("keeps True and numbers as typed wherever text is meant", func() {
		steps := mustParse(withSteps(
			"label: {machine: worker-1, set: {a: True, b: 1.10, c: 007, d: no}}",
			"patch: {node: worker-1, subresource: status, merge: {status: {conditions: [{type: Ready, status: True}]}}}",
			"apply: {apiVersion: apps/v1, kind: Deployment, metadata: {name: 1, labels: {v: 1.10}}, spec: {replicas: 2, paused: true}}",
		)).Steps
		Expect(steps[0].Label.Set).To(Equal(map[string]string{"a": "True", "b": "1.10", "c": "007", "d": "no"}))
		Expect(json.Marshal(steps[1].Patch.Merge)).To(MatchJSON(`{"status": {"conditions": [{"type": "Ready", "status": "True"}]}}`))
		Expect(json.Marshal(steps[2].Apply)).To(MatchJSON(`{"apiVersion": "apps/v1", "kind": "Deployment",
			"metadata": {"name": "1", "labels": {"v": "1.10"}}, "spec": {"replicas": 2, "paused": true}}`))
	})

	It("tells a setting of zero from one that is not stated", func() {
		settings := mustParse(withKey("settings: {maxEvictRetries: 0, drainTimeout: 0s, nodeConditions: []}")).Settings.Resolved()
		Expect(settings).To(And(HaveField("MaxEvictRetries", 0), HaveField("DrainTimeout", time.Duration(0)),
			HaveField("NodeConditions", BeEmpty()), HaveField("HealthTimeout", 10*time.Minute)))
	})

	It("knows the names that manifests and later steps bring", func() {
		steps := mustParse(withSteps(
			"inject: {fault: never-join, machine: later}",
			"apply: {apiVersion: machine.sapcloud.io/v1alpha1, kind: Machine, metadata: {name: later}}",
			"apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {any: thing}}",
			"delete: {object: widgets/w}",
			"create: {vm: stray}",
			"expect: {calls: delete, machine: stray, count: 1}",
		)).Steps
		Expect(steps[3].Delete.Object).To(Equal("Widget/w"))
	})

	It("reads a fault's status by its kind", func() {
		steps := mustParse(withSteps("inject: {fault: api-error, status: 409, times: 2}", "inject: {fault: node-condition, type: A}")).Steps
		Expect(steps[0].Inject.Spec()).To(Equal(injection.Spec{Kind: fault.APIError, HTTPStatus: 409, Times: 2}))
		Expect(steps[1].Inject.Spec()).To(Equal(injection.Spec{Kind: fault.NodeCondition, ConditionType: "A", ConditionStatus: "True"}))
	})

	DescribeTable("says a step in words", func(step, words string) {
		Expect(mustParse(withSteps(step)).Steps[0].String()).To(Equal(words))
	},
		Entry(nil, "delete: {machine: worker-1}", "delete worker-1"),
		Entry(nil, "delete: {pool: pool-a, force: true}", "delete pool pool-a (force)"),
		Entry(nil, "create: {workload: db, machine: worker-1, replicas: 2}", "create workload db (replicas 2, machine worker-1)"),
		Entry(nil, "scale: {pool: pool-a, replicas: 0}", "scale pool-a to 0"),
		Entry(nil, "label: {node: worker-1, set: {b: 2, a: 1}}", "label node worker-1 (set a=1 b=2)"),
		Entry(nil, "inject: {fault: slow-join, delay: 90s}", "inject slow-join (delay 1m30s)"),
		Entry(nil, "wait: 120m", "wait 2h"),
		Entry(nil, "rotate: credentials", "rotate credentials"),
		Entry(nil, "when: {call: create, at: after, do: [{restart: controller}]}", "when call create (at after)"),
		Entry(nil, "expect: {machine: worker-1, gone: true, within: 2m}", "expect machine worker-1 gone within 2m"),
		Entry(nil, "expect: {node: worker-1, cordoned: false}", "expect node worker-1 not cordoned"),
		Entry(nil, "expect: {machine: worker-1, phase: [Pending, Failed], errorCode: ''}", "expect machine worker-1 phase Pending or Failed, errorCode none"),
		Entry(nil, "expect: {cloud: {vms: 0, nics: {atMost: 1}}, throughout: 1h}", "expect cloud vms 0, nics at most 1 throughout 1h"),
	)
})
