// Package defects holds the proof that the suites can fail, and nothing else: each defect of the reference
// controller is run against the scenarios that fixtures/defects.yaml says catch it.
package defects
