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
  summary: string;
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
}

/** What each of the hub's commands returns, unless it is refused. */
export interface CommandResults {
  "tephra.undo": { summary: string };
  "tephra.history": { operations: Operation[] };
  "tephra.diff": Diff;
  "tephra.share": { slot: string; lines: number };
  "tephra.pause": { paused: boolean };
  "tephra.resume": { paused: boolean };
  "tephra.clear": object;
}

export type Route = "buffer" | "disk";

export interface Refusal {
  error: { code: string; message: string };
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
