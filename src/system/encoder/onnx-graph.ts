import protobuf from "protobufjs";

/** The fields of ONNX's file format that are written here. */
const SCHEMA = `syntax = "proto2";
message Model { optional int64 irVersion = 1; optional Graph graph = 7; repeated OperatorSet operatorSets = 8; }
message OperatorSet { optional string domain = 1; optional int64 version = 2; }
message Graph { repeated Node nodes = 1; optional string name = 2; repeated Constant constants = 5; repeated Value inputs = 11; repeated Value outputs = 12; }
message Node { repeated string inputs = 1; repeated string outputs = 2; optional string operator = 4; repeated Attribute attributes = 5; optional string domain = 7; }
message Attribute { optional string name = 1; optional float real = 2; optional int64 whole = 3; optional int32 type = 20; }
message Constant { repeated int64 shape = 1; optional int32 type = 2; optional string name = 8; optional bytes bytes = 9; }
message Value { optional string name = 1; optional Type type = 2; }
message Type { optional TensorType tensor = 1; }
message TensorType { optional int32 element = 1; }`;

const ELEMENT = { float32: 1, int8: 3 };
const ATTRIBUTE = { real: 1, whole: 2 };
/** The operators that ONNX Runtime adds to the standard's. */
const RUNTIMES_OWN = "com.microsoft";

/** Describes a computation to ONNX Runtime. Each value in it is known by a name, which the methods return. */
export class OnnxGraph {
  readonly #nodes: object[] = [];
  readonly #constants: object[] = [];

  constant(values: Float32Array | Int8Array, shape = [values.length]): string {
    const name = `constant ${this.#constants.length}`;
    const type = values instanceof Int8Array ? ELEMENT.int8 : ELEMENT.float32;
    this.#constants.push({ name, shape, type, bytes: new Uint8Array(values.buffer) });
    return name;
  }

  apply(operator: string, inputs: string[], settings: Record<string, number> = {}): string {
    return this.#add("", operator, inputs, settings);
  }

  applyRuntimesOwn(operator: string, inputs: string[], settings: Record<string, number> = {}): string {
    return this.#add(RUNTIMES_OWN, operator, inputs, settings);
  }

  toBytes(input: string, output: string): Uint8Array {
    const type = { tensor: { element: ELEMENT.float32 } };
    const model = {
      irVersion: 8,
      operatorSets: [
        { domain: "", version: 17 },
        { domain: RUNTIMES_OWN, version: 1 },
      ],
      graph: {
        name: "encoder",
        nodes: this.#nodes,
        constants: this.#constants,
        inputs: [{ name: input, type }],
        outputs: [{ name: output, type }],
      },
    };
    return protobuf.parse(SCHEMA).root.lookupType("Model").encode(model).finish();
  }

  #add(domain: string, operator: string, inputs: string[], settings: Record<string, number>): string {
    const output = `${operator} ${this.#nodes.length}`;
    const attributes = Object.entries(settings).map(([name, value]) =>
      Number.isInteger(value)
        ? { name, type: ATTRIBUTE.whole, whole: value }
        : { name, type: ATTRIBUTE.real, real: value },
    );
    this.#nodes.push({ domain, operator, inputs, outputs: [output], attributes });
    return output;
  }
}
