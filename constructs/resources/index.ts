export type { ConditionTest, FieldTest, Readiness, StatusTest } from '../../synth/readiness/rule';
export { ReadinessRule, type ReadinessRuleProps, readyWhen } from './readiness-rule';
