/** All of its text is plain: no markup or escape code in it is obeyed. */
export type ViewBlock = {
    type: 'text';
    text: string;
} | {
    type: 'table';
    columns: string[];
    rows: (string | number)[][];
}
/** A unified diff. */
 | {
    type: 'diff';
    diff: string;
}
/** Each address is http or https. */
 | {
    type: 'links';
    links: {
        url: string;
        label?: string;
    }[];
};
/** Blocks, shown one below the other. */
export type View = ViewBlock[];
export declare function blockText(block: ViewBlock): string;
export declare function viewText(view: View): string;
