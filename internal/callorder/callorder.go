// Package callorder lets a controller number its calls, so that the timeline can tell apart two that are alike and
// come at once. It imports nothing of this module.
package callorder

import "context"

type key struct{}

// With numbers the calls that are made with the context. The number must be the same in every run.
func With(ctx context.Context, number int) context.Context {
	return context.WithValue(ctx, key{}, number)
}

// Of is 0 for a call without a number.
func Of(ctx context.Context) int {
	number, _ := ctx.Value(key{}).(int)
	return number
}
