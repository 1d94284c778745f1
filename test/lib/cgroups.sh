# shellcheck shell=bash
# Control groups of the cluster's own, so that its pods can be told from another cluster's and removed.

# Prints "controllers:path" for each cgroup v1 hierarchy of this process, and nothing under cgroup v2.
v1_hierarchies() { sed -n '/^[0-9]*:\(name=\|:\)/!s/^[0-9]*://p' /proc/self/cgroup; }

# create_cgroups NAME: prints each folder that it makes.
create_cgroups() {
  local hierarchies controllers path parent
  hierarchies=$(v1_hierarchies)
  if [[ -z $hierarchies ]]; then
    # Under v2 a group that holds processes cannot delegate controllers, so the caller's group cannot be the parent.
    delegate_controllers
    mkdir -p "/sys/fs/cgroup/$1"
    echo "/sys/fs/cgroup/$1"
    return
  fi
  while IFS=: read -r controllers path; do
    parent=/sys/fs/cgroup/$controllers${path%/}
    # In a container the mount already starts at the process's own group.
    [[ -d $parent ]] || parent=/sys/fs/cgroup/$controllers
    mkdir -p "$parent/$1"
    echo "$parent/$1"
    if [[ $controllers == cpuset ]]; then
      cat "$parent/cpuset.cpus" >"$parent/$1/cpuset.cpus"
      cat "$parent/cpuset.mems" >"$parent/$1/cpuset.mems"
    fi
  done <<<"$hierarchies"
}

delegate_controllers() {
  echo '+cpu +cpuset +memory +pids' >/sys/fs/cgroup/cgroup.subtree_control ||
    die "cannot enable the cpu, cpuset, memory and pids controllers in /sys/fs/cgroup; use a machine or a VM, not a container"
}

# join_cgroups LIST: moves this process into the folders that the file lists.
join_cgroups() {
  local group
  while read -r group; do echo "$BASHPID" >"$group/cgroup.procs"; done <"$1"
}

# In a new cgroup namespace, makes the groups just joined look like the machine's root.
remount_cgroups() {
  local hierarchies controllers
  hierarchies=$(v1_hierarchies)
  umount --recursive /sys/fs/cgroup
  if [[ -z $hierarchies ]]; then
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    mkdir /sys/fs/cgroup/node
    echo $$ >/sys/fs/cgroup/node/cgroup.procs
    delegate_controllers
    return
  fi
  mount -t tmpfs tmpfs /sys/fs/cgroup
  while IFS=: read -r controllers _; do
    mkdir "/sys/fs/cgroup/$controllers"
    mount -t cgroup -o "$controllers" cgroup "/sys/fs/cgroup/$controllers"
  done <<<"$hierarchies"
}

# remove_cgroups LIST: fails while a process is still in one of them.
remove_cgroups() {
  local group
  while read -r group; do
    [[ ! -d $group ]] || find "$group" -type d -delete || return
  done <"$1"
}
