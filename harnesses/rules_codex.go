package harnesses

var codexRules = Rules{}
