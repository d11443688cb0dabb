package harnesses

var ompRules = Rules{}
