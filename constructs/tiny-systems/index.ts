export { type TinyExampleNode, TinyModule, type TinyModuleProps, type TinyNodeEdge, type TinyNodePort } from './module';
export type { TinyNaming } from './naming';
export { type ExposePortOptions, ModulePorts, type ModulePortsProps } from './ports';
export { TinySignal, type TinySignalProps } from './signal';
