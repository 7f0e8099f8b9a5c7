export type { ConditionTest, FieldTest, Readiness, StatusTest } from '../../synth/readiness/rule';
export { ReadinessRule, type ReadinessRuleProps, readyWhen } from './readiness-rule';
export { type CustomManifest, CustomResource, type CustomResourceProps } from './custom-resource';
export { FinalizerCleanup, type FinalizerCleanupProps } from './finalizer-cleanup';
