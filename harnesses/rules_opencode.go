package harnesses

var opencodeRules = Rules{}
