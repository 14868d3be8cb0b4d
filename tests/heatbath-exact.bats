#!/usr/bin/env bats
# qcd-heatbath against exact identities, which show faults that a mean plaquette hides.

load common

@test "heatbath: overrelaxation moves the links and keeps the action" { check-heatbath overrelaxation; }
@test "heatbath: a cold start is the unit field, and a hot one random" { check-heatbath starts; }
@test "heatbath: each link is in equilibrium with its staples" { check-heatbath local-equilibrium; }
