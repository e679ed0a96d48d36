# Written when the clean-up and the teardown were one stage.
- {name: drain/healthy-node, check: no-leaks, step: 8}
