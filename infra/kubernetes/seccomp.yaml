# `npm run manifests` writes this file from infra/helm.
apiVersion: v1
kind: ConfigMap
metadata:
  name: crawlfleet-seccomp
  labels:
    app.kubernetes.io/name: crawlfleet
    app.kubernetes.io/component: seccomp
data:
  chromium-seccomp.json: |
    {"defaultAction":"SCMP_ACT_ERRNO","defaultErrnoRet":38,"syscalls":[{"action":"SCMP_ACT_ALLOW","comment":"Files and folders","names":["access","chdir","chmod","chown","close","close_range","copy_file_range","creat","dup","dup2","dup3","faccessat","faccessat2","fadvise64","fallocate","fchdir","fchmod","fchmodat","fchmodat2","fchown","fchownat","fcntl","fdatasync","fgetxattr","flistxattr","flock","fstat","fstatfs","fsync","ftruncate","getcwd","getdents","getdents64","getxattr","ioctl","lchown","lgetxattr","link","linkat","listxattr","llistxattr","lseek","lstat","mkdir","mkdirat","newfstatat","open","openat","openat2","pread64","preadv","preadv2","pwrite64","pwritev","pwritev2","read","readahead","readlink","readlinkat","readv","rename","renameat","renameat2","rmdir","sendfile","stat","statfs","statx","symlink","symlinkat","sync_file_range","truncate","umask","unlink","unlinkat","utimensat","write","writev"]},{"action":"SCMP_ACT_ALLOW","comment":"Memory","names":["brk","madvise","membarrier","memfd_create","mincore","mlock","mmap","mprotect","mremap","mseal","msync","munlock","munmap","pkey_alloc","pkey_free","pkey_mprotect"]},{"action":"SCMP_ACT_ALLOW","comment":"Processes and threads","names":["arch_prctl","execve","exit","exit_group","fork","futex","get_robust_list","getcpu","getpgid","getpgrp","getpid","getppid","getpriority","getrlimit","getrusage","getsid","gettid","pidfd_open","prctl","prlimit64","rseq","sched_get_priority_max","sched_get_priority_min","sched_getaffinity","sched_getattr","sched_getparam","sched_getscheduler","sched_setaffinity","sched_setattr","sched_setparam","sched_setscheduler","sched_yield","set_robust_list","set_tid_address","setpgid","setpriority","setrlimit","setsid","vfork","wait4","waitid"]},{"action":"SCMP_ACT_ALLOW","comment":"Users, which the runtime may set after it loads this filter","names":["capget","capset","getegid","geteuid","getgid","getgroups","getresgid","getresuid","getuid","setgid","setgroups","setresgid","setresuid","setuid"]},{"action":"SCMP_ACT_ALLOW","comment":"Signals","names":["kill","pause","pidfd_send_signal","restart_syscall","rt_sigaction","rt_sigpending","rt_sigprocmask","rt_sigreturn","rt_sigsuspend","rt_sigtimedwait","rt_tgsigqueueinfo","sigaltstack","signalfd4","tgkill","tkill"]},{"action":"SCMP_ACT_ALLOW","comment":"Clocks and facts about the system","names":["alarm","clock_getres","clock_gettime","clock_nanosleep","getitimer","getrandom","gettimeofday","nanosleep","setitimer","sysinfo","time","timer_create","timer_delete","timer_settime","timerfd_create","timerfd_gettime","timerfd_settime","times","uname"]},{"action":"SCMP_ACT_ALLOW","comment":"Waiting for events","names":["epoll_create","epoll_create1","epoll_ctl","epoll_pwait","epoll_pwait2","epoll_wait","eventfd2","inotify_add_watch","inotify_init","inotify_init1","inotify_rm_watch","pipe","pipe2","poll","ppoll","pselect6","select"]},{"action":"SCMP_ACT_ALLOW","comment":"Sockets that are open","names":["accept","accept4","bind","connect","getpeername","getsockname","getsockopt","listen","recvfrom","recvmmsg","recvmsg","sendmmsg","sendmsg","sendto","setsockopt","shutdown"]},{"action":"SCMP_ACT_ALLOW","args":[{"index":0,"op":"SCMP_CMP_EQ","value":1}],"comment":"AF_UNIX","names":["socket","socketpair"]},{"action":"SCMP_ACT_ALLOW","args":[{"index":0,"op":"SCMP_CMP_EQ","value":2}],"comment":"AF_INET","names":["socket"]},{"action":"SCMP_ACT_ALLOW","args":[{"index":0,"op":"SCMP_CMP_EQ","value":10}],"comment":"AF_INET6","names":["socket"]},{"action":"SCMP_ACT_ALLOW","args":[{"index":0,"op":"SCMP_CMP_EQ","value":16},{"index":2,"op":"SCMP_CMP_EQ","value":0}],"comment":"AF_NETLINK with NETLINK_ROUTE, to list addresses. Netfilter stays out of a new namespace's reach.","names":["socket"]},{"action":"SCMP_ACT_ALLOW","args":[{"index":0,"op":"SCMP_CMP_MASKED_EQ","value":235012096,"valueTwo":0}],"comment":"The sandbox makes user, PID and network namespaces. The mask, 0x0e020000, refuses mount, cgroup, UTS and IPC ones. A filter cannot read clone3's flags, so that gets ENOSYS, and libc falls back on clone.","names":["clone"]},{"action":"SCMP_ACT_ALLOW","args":[{"index":0,"op":"SCMP_CMP_EQ","value":268435456}],"comment":"CLONE_NEWUSER alone, for the sandbox","names":["unshare"]},{"action":"SCMP_ACT_ALLOW","comment":"The sandbox takes an empty root, and adds filters of its own","names":["chroot","landlock_add_rule","landlock_create_ruleset","landlock_restrict_self","seccomp"]}]}
---
# Copies the browsers' seccomp profile to each node, which is where the kubelet looks for it.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: crawlfleet-seccomp
  labels:
    app.kubernetes.io/name: crawlfleet
    app.kubernetes.io/component: seccomp
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: crawlfleet
      app.kubernetes.io/component: seccomp
  template:
    metadata:
      labels:
        app.kubernetes.io/name: crawlfleet
        app.kubernetes.io/component: seccomp
      annotations: { checksum/profile: "5a92acb538a1c32904936e2c1a62b13443623dd20dc59f1cc070781af9790cef" }
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 1
      securityContext: { seccompProfile: { type: RuntimeDefault } }
      volumes:
        - { name: profile, configMap: { name: crawlfleet-seccomp } }
        - name: node
          hostPath: { path: "/var/lib/kubelet/seccomp/crawlfleet", type: DirectoryOrCreate }
      initContainers:
        - name: copy
          image: "crawlfleet:latest"
          # By a rename, so that no pod starts with half a profile.
          command: [sh, -c, 'cp /profile/chromium-seccomp.json "/node/.$HOSTNAME" && mv "/node/.$HOSTNAME" /node/chromium-seccomp.json']
          volumeMounts: [{ name: profile, mountPath: /profile }, { name: node, mountPath: /node }]
          resources: { requests: { cpu: 1m, memory: 8Mi }, limits: { memory: 32Mi } }
          securityContext: { runAsUser: 0, allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
      containers:
        - name: wait
          image: "crawlfleet:latest"
          command: [sleep, infinity]
          resources: { requests: { cpu: 1m, memory: 8Mi }, limits: { memory: 32Mi } }
          securityContext: { runAsNonRoot: true, allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
