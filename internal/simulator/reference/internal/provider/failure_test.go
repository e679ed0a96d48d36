package provider

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/status"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/internal/simulator/reference/internal/config"
)

func TestProvider(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "provider")
}

var _ = Describe("a driver's error", func() {
	exhausted := status.Error(codes.ResourceExhausted, "no room in [zone-a")

	DescribeTable("is decoded", func(err error, code codes.Code, plain bool) {
		Expect(Decode(err)).To(And(HaveField("Code", code), HaveField("Plain", plain)))
	},
		Entry("through a wrapper", fmt.Errorf("creating: %w", exhausted), codes.ResourceExhausted, false),
		Entry("from its text, whatever its brackets", errors.New("[creating: "+exhausted.Error()), codes.ResourceExhausted, false),
		Entry("to the outermost code", status.Error(codes.Internal, exhausted.Error()), codes.Internal, false),
		Entry("as Unknown if it has no code", errors.New("broken"), codes.Unknown, true),
	)

	DescribeTable("is retried", func(err error, stage Stage, pause time.Duration) {
		Expect(Decode(err).Pause(stage, config.DefaultWaits())).To(Equal(pause))
	},
		Entry("soon if it is transient", status.Error(codes.Unavailable, ""), Deleting, 5*time.Second),
		Entry("soon in an initialization", exhausted, Initializing, 5*time.Second),
		Entry("slowly in a creation", status.Error(codes.Internal, ""), Creating, 3*time.Minute),
		Entry("more slowly if there is no capacity", exhausted, Creating, 10*time.Minute),
		Entry("more slowly in a deletion", status.Error(codes.Internal, ""), Deleting, 10*time.Minute),
		Entry("slowly if it has no code, though that counts as Unknown", errors.New("broken"), Creating, 3*time.Minute),
	)
})
