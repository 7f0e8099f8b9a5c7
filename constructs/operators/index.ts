export { OperatorCatalog, type OperatorCatalogProps } from './catalog';
export { type ExistingCatalog, OperatorSubscription, type OperatorSubscriptionProps } from './subscription';
