"""The DSH that a plugin has to fit: its version, and the names that release 0.2.1 offers."""

import os
import re
import shutil
from pathlib import Path

from dsh_health.base.home import dsh_home
from dsh_health.verdict.words import word_set

# Of both halves. A plugin may also inject what another plugin provides.
SERVICES = word_set("""
    accountController agentDefaultModel agentLoop agentPresets agentTeams agents appExit appReady approval
    attachments authorization chatFileMentions clientModules cmdlineArgs commandUi commands compaction configEditor
    configForms connection conversation cordisInspect cotTranslation credentials credentialsController
    deepseekAccount deepseekLlmApiExtensions directoryPicker directoryPickerController documentPreviews dshHomePath
    dynamicCordisRunner events feedbackUi fileReferences fileUpload fileUploads fs goals hmr inputTriggers inspector
    jobController jobs layout llm loader locale logger mcpResources messageFeedback modelDirectories modules
    officeToPdf otel permissionPresets planMode pluginInventory pluginManager pluginMarket pluginNavigation
    pluginPackages pluginRegistryProbe productAnalytics productTelemetry profileContext ptcRuntime reflect registry
    remote remoteAccess resources sandbox sandboxPolicy schedule sessionController sessionFeedback
    sessionFileReferences sessionLogDownload sessionPersistence sessionProjectionCache sessionProjections
    sessionQuery sessionReferenceResolver sessionSkillCatalog sessionTelemetry sessionTitle sessions
    settingsController settingsSchema shell shellEnv shortcuts sidebarRight sidebarRightTabs skills slots
    speechController speechToText spillStore storage storageDomain subagentModelSelection subagents subprocess
    systemPrompt terminalController terminals theme timer tokenMeter toolResultPruner tools translator typert
    typertGateway uiConversation uiRenderer uiSession uiWorkspace userQuestionPanels userQuestions web webApp
    webServer webTerminals workflowEngine workingDirectory workspaceChanges workspaceController workspaceFiles
    workspaceRegistry workspaces worktrees
""")
SLOTS = word_set("""
    conversation.approval.detail conversation.chat.assistant-actions conversation.chat.commandview
    conversation.chat.flow conversation.chat.message.images conversation.chat.node conversation.chat.reasoning.body
    conversation.chat.turnTail conversation.chat.user.images conversation.composer conversation.composer.bar
    conversation.composer.dock conversation.header conversation.header.leading conversation.hero.agentPreset
    conversation.hero.brand.mark conversation.hero.options conversation.hero.workspace
    conversation.hero.workspace.directoryFlow conversation.input.activity conversation.input.attachments
    conversation.input.dock conversation.input.left conversation.input.model conversation.input.model.label
    conversation.input.overlay conversation.input.permission conversation.input.plan conversation.input.right
    conversation.plan-review.actions conversation.session conversation.session.header
    conversation.session.header.actions conversation.session.header.corner conversation.session.header.lineage
    conversation.session.header.utilities conversation.trajectory.images conversation.user.text.node
    conversation.view deliverables.file.actions deliverables.review.file.actions main main.conversation
    plugins.add.actions plugins.bundle.activation plugins.bundle.config plugins.detail.actions plugins.detail.badge
    plugins.detail.section plugins.item plugins.row.config plugins.tab rightbar rightbar.session root
    settings.action settings.close settings.general.item settings.header settings.launcher settings.models.footer
    settings.models.provider-card settings.models.sign-in settings.onboarding settings.plugins.tab settings.section
    settings.trigger shell.bottom shell.leading shell.overlay shell.quota-notice sidebar sidebar.brand.mark
    sidebar.brand.name sidebar.chat.conversation sidebar.footer.action sidebar.panellist sidebar.right.pane.tab
    sidebar.right.pane.tab.title sidebar.right.tab.document sidebar.right.tab.document.action
    sidebar.right.tab.document.actions sidebar.right.tab.document.office.pdf
    sidebar.right.tab.document.unpreviewable sidebar.right.tab.files.actions sidebar.right.tab.guide
    sidebar.right.tab.guide.entry sidebar.right.tab.menu.item sidebar.session.row.hover sidebar.session.row.leading
    sidebar.settings sidebar.toggle.badge sidebar.workspaces sidebar.workspaces.directoryFlow
    sidebar.workspaces.session.menu.item sidebar.workspaces.session.row.action tool.call.images tool.call.toolview
    tool.view.cordis workspace.toast
""")


def installed_version() -> str | None:
    """Of the `dsh` on PATH."""
    from dsh_health.verdict.processes import run_command

    if not (dsh := shutil.which("dsh")):
        return None
    # DSH's Python wheel has no default for its home.
    done = run_command([dsh, "--version"], Path.home(), timeout=60, env=os.environ | {"DSH_HOME": str(dsh_home())})
    found = re.search(r"(?m)^\D{0,8}(\d+\.\d+\.\d+\S*)\s*$", done.output) if done.exit_code == 0 else None
    return found[1] if found else None
