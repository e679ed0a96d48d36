package standins_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/machinesim/machinesim/internal/simulator/simcloud"
	"github.com/machinesim/machinesim/internal/simulator/standins"
	"github.com/machinesim/machinesim/simulator/cloud"
	"github.com/machinesim/machinesim/simulator/fault"
)

// echo accepts every write of a Node or pod as it is, so that the benchmark times the stand-ins alone.
type echo struct {
	standIns *standins.StandIns
	objects  map[string]client.Object
	writes   int
}

func (e *echo) RoundTrip(request *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(request.Body)
	var written client.Object = &corev1.Node{}
	if strings.Contains(request.URL.Path, "/pods") {
		written = &corev1.Pod{}
	}
	err := json.Unmarshal(body, written)
	if strings.HasSuffix(request.URL.Path, "/binding") {
		var binding corev1.Binding
		err = json.Unmarshal(body, &binding)
		pod := e.objects[binding.Name].(*corev1.Pod).DeepCopy()
		pod.Spec.NodeName, written = binding.Target.Name, pod
	}
	e.writes++
	written.SetUID(types.UID(written.GetName()))
	written.SetResourceVersion(strconv.Itoa(e.writes))
	e.objects[written.GetName()] = written
	e.standIns.ObjectChanged(nil, written)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body))}, err
}

func BenchmarkNodesWithAPodEach(b *testing.B) {
	for _, size := range []int{100, 300, 1000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			writes := 0
			for b.Loop() {
				writes = fill(b, size)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*size), "µs/node")
			b.ReportMetric(float64(writes)/float64(size), "writes/node")
		})
	}
}

func fill(b *testing.B, size int) (writes int) {
	now, server := time.Unix(0, 0), &echo{objects: map[string]client.Object{}}
	clock := func() time.Time { return now }
	vms := simcloud.New(simcloud.Config{Now: clock, Observe: func(event simcloud.Event) { server.standIns.CloudChanged(event) }})
	api := kubernetes.NewForConfigOrDie(&rest.Config{Host: "http://machinesim.invalid", Transport: server, QPS: -1})
	server.standIns = standins.New(standins.Config{Client: api, Cloud: vms, Now: clock})
	settle := func() {
		for next, due := now, true; due; next, due = server.standIns.NextWake() {
			now = next
			if _, err := server.standIns.Step(ctx); err != nil {
				b.Fatal(err)
			}
		}
	}
	for i := range size {
		vms.Begin(fault.Create, "", "").CreateVM(cloud.VMSpec{Machine: fmt.Sprint("node-", i), Zone: "zone-a"})
	}
	settle()
	objects, _ := standins.Workload{Name: "web", Pool: "pool-a"}.Objects()
	template := objects[0].(*appsv1.Deployment).Spec.Template
	template.Spec.SchedulerName = corev1.DefaultSchedulerName
	server.standIns.ObjectChanged(nil, &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{Name: "web", Namespace: metav1.NamespaceDefault, UID: "web"},
		Spec:       appsv1.ReplicaSetSpec{Replicas: new(int32(size)), Template: template},
	})
	settle()
	if ready := server.standIns.ReadyPods("web"); ready != size {
		b.Fatalf("%d of %d pods are ready", ready, size)
	}
	return server.writes
}
