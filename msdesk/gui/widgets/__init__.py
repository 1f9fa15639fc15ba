"""Parts that every view shares. Import each from its module: the light ones load before numpy does.

basics   text_label, button, tool_button, action_button, tooltip, named, set_role, offer_tab, counted
banner   Banner, NoticeList, Warnings
choice   Choice
choosers choose_save_path, choose_files, choose_folder
empty    EmptyView, EmptyStack
errors   show_error
form     SettingsForm
plot     PlotPanel
table    FrameTable
"""
