pages = run_command('ls', 'C', check: true).stdout().split()
gnome.yelp(meson.project_name(), sources: pages)
