version: 1
name: fidelity/lag
rule: Only a stand-in can be made to lag.
steps:
  - inject: {fault: budget-lag, delay: 1m, optional: true}
  - expect: {cloud: {vms: 0}}
