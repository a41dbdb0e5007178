export interface ChatMessage {
    role: string;
    content?: string | {
        type: string;
        text?: string;
    }[] | null;
    reasoning_content?: string;
    tool_call_id?: string;
    tool_calls?: {
        id: string;
        function: {
            name: string;
            arguments: string;
        };
    }[];
}
/** The body of a Chat Completions request. */
export interface ChatRequest {
    model: string;
    messages: ChatMessage[];
    tools?: {
        function: {
            name: string;
            description?: string;
            parameters: Record<string, unknown>;
            strict?: boolean;
        };
    }[];
    thinking?: {
        type: string;
    };
    [field: string]: unknown;
}
