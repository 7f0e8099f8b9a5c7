export type { Rule, RuleContext, RuleFinding } from '../../synth/check/custom';
export type { ExistingObject } from '../../synth/check/settings';
export { addRule, assumeExists, silence } from './rules';
