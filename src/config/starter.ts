/** What `freshet init` writes. It works as it is, in any project. */
export const STARTER_CONFIG = `# The project's own tools, prompts and documents. Freshet reloads this file on each save.
# "freshet check" validates it, and "freshet schema" prints its JSON Schema for your editor.

tools:
  - id: recent-commits
    description: Show the latest commits
    schema:
      properties:
        count: { type: integer, default: 10, minimum: 1 }
    commands:
      - cmd: git
        args: [log, --oneline, -n, "{{count}}"]

prompts:
  - id: review
    description: Review a file
    schema:
      properties:
        file: { description: Its path }
      required: [file]
    messages:
      - role: user
        content: Review {{file}}. Name the faults first, then what could be simpler.

documents:
  - description: Project structure
    outputPath: structure.md
    sources:
      - type: tree
        sourcePaths: [.]
        maxDepth: 3
        notPath: [node_modules, vendor]

# Hidden from every tool.
exclude:
  patterns: ["*.pem", "*.key"]
`;
