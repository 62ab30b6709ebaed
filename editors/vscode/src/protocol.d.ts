/** The part of LSP that Tephra uses, and its additions, as docs/protocol.md describes them. */

/** Milliseconds since the epoch. The extension runs on the hub's machine, so the clocks agree. */
export type Deadline = number;

export interface Position {
  line: number;
  character: number;
}

export interface Range {
  start: Position;
  end: Position;
}

export interface ContentChange {
  range?: Range;
  text: string;
}

export interface CodeLens {
  range: Range;
  command: { title: string; command: string; arguments?: unknown[] };
}

export interface MessageAction {
  title: string;
}

export interface MessageParams {
  type: number;
  message: string;
  actions?: MessageAction[];
  /** The warning that a question is about. */
  op?: number;
}

export interface DocumentEdit {
  textDocument: { uri: string; version: number };
  edits: { range: Range; newText: string }[];
}

export interface RenameFile {
  oldUri: string;
  newUri: string;
}

export interface EditResult {
  applied: boolean;
  failureReason?: string;
}

export interface EditParams {
  edit: { documentChanges?: (DocumentEdit | RenameFile)[] };
  deadline?: Deadline;
}

export interface PrepareParams {
  uri: string;
  stale: boolean;
  save: boolean;
  deadline: Deadline;
}

export interface SaveParams {
  uri: string;
  version: number | null;
  deadline: Deadline;
}

export interface Diff {
  diff: string;
  files: { uri: string; name: string; before: string; after: string }[];
}

export interface ReviewParams extends Diff {
  id: number | string;
  agent: string;
  label: string;
  deadline: Deadline;
}

export interface Mark {
  op: number;
  kind: "pasted" | "cut";
  range: Range;
  label?: string;
}

export interface MarksParams {
  uri: string;
  version: number;
  marks: Mark[];
}

export interface Status {
  agents: string[];
  paused: boolean;
  warnings?: Warning[];
}

export interface Warning extends Place {
  op: number;
  kind: "lost" | "doubled";
  message: string;
}

export interface Place {
  uri: string;
  /** Counted from 1. */
  line: number;
}

export interface Operation {
  op: number;
  tool: string;
  agent: string;
  time: string;
  summary: string;
  undone: boolean;
  undoable: boolean;
  files: Place[];
  label?: string;
  run?: number;
  human?: boolean;
  kept?: boolean;
  undoes?: number[];
  redo?: number;
}

export interface History {
  operations: Operation[];
  refused?: { time: string; agent: string; label: string; reason: string }[];
}

export interface RunFile {
  uri: string;
  name: string;
  change: "edited" | "created" | "deleted" | "renamed";
  added: number;
  removed: number;
  from?: string;
  encoding?: { from: string; to: string };
  folder?: boolean;
  conflict?: boolean;
}

export interface Run {
  run: number;
  agent: string;
  time: string;
  kept: boolean;
  undone: boolean;
  redo?: number;
  added: number;
  removed: number;
  operations: number[];
  files: RunFile[];
}

export interface Hunk {
  id: string;
  before: { line: number; count: number };
  after: { line: number; count: number };
  moved?: Place & { direction: "from" | "to"; name: string };
  conflict?: boolean;
}

export interface FileDiff extends RunFile {
  before: string;
  after: string;
  hunks: Hunk[];
}

export interface RunDiff {
  run: number;
  agent: string;
  files: FileDiff[];
}

/** Some of a run: all of it, a file, or a hunk of that. `rest` leaves out what conflicts. */
export interface Part {
  uri?: string;
  hunk?: string;
  rest?: boolean;
}

/** What each of the hub's commands returns, unless it is refused. */
export interface CommandResults {
  "tephra.undo": { summary: string };
  "tephra.history": History;
  "tephra.runs": { runs: Run[] };
  "tephra.diffRun": RunDiff;
  "tephra.undoRun": { op: number; summary: string };
  "tephra.keepRun": { run: number; kept: boolean };
  "tephra.restore": { summary: string };
  "tephra.dismiss": object;
  "tephra.diff": Diff;
  "tephra.share": { slot: string; lines: number; selections: number };
  "tephra.pause": { paused: boolean };
  "tephra.resume": { paused: boolean };
  "tephra.clear": object;
}

export type Route = "buffer" | "disk";

export interface Refusal {
  error: {
    code: string;
    message: string;
    conflicts?: (Place & { name: string })[];
    rest?: boolean;
    cause?: string;
  };
}

/** The handler for each of the hub's requests and notifications. */
export interface FromHub {
  "workspace/applyEdit": (params: EditParams) => Promise<EditResult>;
  "workspace/codeLens/refresh": () => void;
  "window/showDocument": (params: { uri: string; selection?: Range }) => Promise<object>;
  "window/showMessage": (params: MessageParams) => void;
  "window/showMessageRequest": (params: MessageParams) => Promise<MessageAction | null>;
  "tephra/prepare": (params: PrepareParams) => Promise<{ route: Route }>;
  "tephra/save": (params: SaveParams) => Promise<{ saved: boolean }>;
  "tephra/review": (params: ReviewParams) => Promise<{ accepted: boolean }>;
  "tephra/reviewEnded": (params: Pick<ReviewParams, "id">) => void;
  "tephra/resend": (params: { uri: string }) => void;
  "tephra/marks": (params: MarksParams) => void;
  "tephra/status": (params: Status) => void;
  "tephra/activity": () => void;
  "tephra/reset": () => void;
}

/** The parameters of each notification that the extension sends. */
export interface ToHub {
  "textDocument/didOpen": {
    textDocument: { uri: string; languageId: string; version: number; text: string };
  };
  "textDocument/didChange": {
    textDocument: { uri: string; version: number };
    contentChanges: ContentChange[];
  };
  "textDocument/didSave": { textDocument: { uri: string }; text: string };
  "textDocument/didClose": { textDocument: { uri: string } };
  "workspace/didChangeConfiguration": { settings: object };
  "workspace/didChangeWorkspaceFolders": { event: Record<"added" | "removed", { uri: string }[]> };
  "workspace/didRenameFiles": { files: RenameFile[] };
  "tephra/bufferState": { uri: string; version: number; unsaved: boolean };
}
