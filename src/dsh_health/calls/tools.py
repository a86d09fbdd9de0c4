"""What tools do and what their arguments mean, in the forms of programs.py.

Deployments rename tools, so arguments decide where they can: a `command` without a path makes a shell, and new text
with a path makes an edit.
"""

_READERS = "read|read_image|read_file|view_file"
_POLLS = "job_output|job_list|task_output|task_list|terminal_read|terminal_list|list_agents|wait_agent|team_task_list"

TOOLS = {
    "reads": f"{_READERS}|grep, * view",
    "only_looks": f"{_READERS}|{_POLLS}|grep|glob|ls|lsp|web_search|web_fetch|session_search|get_goal, * view",
    "bookkeeping": "todo_write|get_goal|update_goal|create_goal|working_directory|present",
    "polls": _POLLS,
    "asks_person": "ask_user_question|exit_plan_mode",
    "delegates": "subagent|subagent_fork|workflow|ralph|spawn_teammate",
    "messages_agent": "send_message|followup_task|report",
    "is_powershell": "pwsh|powershell",
    "takes_script_first": "grep",
    "takes_text": "terminal_send",
}

# The keys are the members of _Role in ext/calls/vocabulary.pyx.
ARGUMENTS = {
    "prose": "description|justification|explanation",
    "question": "pattern|query|queries",
    "program_code": "code",
    "file_path": "file_path|path|filePath|notebook_path|target_file",
    "address": "url|job_id",
    "command_line": "command|cmd",
    "typed_text": "text",
    "new_text": "new_string|new_str|old_str|newText|newString|new_source|edits|insert_text|diff|patch|code_edit",
    "whole_text": "content|contents|file_text",
    "working_folder": "workdir|cwd",
    "time_limit": "timeoutMs|timeout_ms|timeout",
    "wait_flag": "wait",
    "background_flag": "run_in_background",
    "wider_access": "sandbox_permissions",
    "first_line": "offset",
    "line_count": "limit",
    "line_range": "view_range",
}
LINES_IN_A_READ = 2000  # when no limit is given
